import type { Config } from "../../core/config/config.js";
import { isRule, KINDS, type Kind } from "../../core/record.js";
import { plural } from "../../core/text.js";
import { addSeconds, now } from "../../core/time.js";
import { type Injection, injectionsInto } from "../../store/records/injections.js";
import { listRecords } from "../../store/records/records.js";
import { listScopes } from "../../store/scopes.js";
import { listSessions } from "../../store/sessions/sessions.js";
import { type PlacedTurn, readFailedCalls } from "../../store/sessions/symptoms.js";
import type { Store } from "../../store/store.js";
import { type Failure, groupFailures } from "./failures.js";
import { readOwnPrompts } from "./prompts.js";
import { groupRepeats } from "./repeats.js";

const MOST_SESSIONS = 1000;
const MOST_RULES = 5000;
const MOST_FINDINGS = 30;
const SHOWN_EVIDENCE = 5;
/** A prompt that restates a rule makes the prompt hook inject that rule. An injection this close to the prompt is not a miss. */
const SAME_PROMPT_MILLISECONDS = 10_000;
const RULE_KINDS: Kind[] = KINDS.filter(isRule);

export type Pattern = "repeated_correction" | "restated_after_served" | "recurring_failure";

export interface Finding {
  pattern_type: Pattern;
  title: string;
  summary: string;
  severity: "high" | "medium";
  scope_label: string;
  count: number;
  session_count: number;
  /** For a recurring failure: the error line that gives the cause, and the command, if one can be blamed. */
  cause: string | null;
  command: string | null;
  evidence_record_ids: string[];
  /** The latest few, earliest first. */
  evidence: (Omit<PlacedTurn, "text"> & { session_id: string; quote: string; command?: string })[];
}

type Told = Pick<Finding, "title" | "summary"> & Partial<Finding>;

export interface Diagnosis {
  window_started_at: string;
  window_ended_at: string;
  findings: Finding[];
  metrics: Record<Pattern, number> & {
    sessions_considered: number;
    records_considered: number;
    /** A rule counts once for each session in which a hook served it. */
    rules_served: number;
    rules_restated: number;
    /** `rules_restated` over `rules_served`. Null if no rule was served in these sessions. */
    miss_rate: number | null;
  };
}

/** Finds repeated corrections, restated rules and recurring failures in the `days` that end at the latest session. */
export async function diagnose(store: Store, config: Config, scopes: string[] | undefined, days: number): Promise<Diagnosis> {
  const recent = await listSessions(store, { scopes }, { limit: MOST_SESSIONS });
  const endOf = (one: (typeof recent)[number]): string => one.ended_at ?? one.started_at ?? one.captured_at;
  const ended =
    recent
      .map(endOf)
      .filter((end) => end <= now())
      .sort()
      .at(-1) ?? now();
  const started = addSeconds(ended, -days * 86_400);
  const sessions = new Map(recent.filter((one) => endOf(one) >= started).map((one) => [one.key, one]));
  const scoped = <Turn extends PlacedTurn>(turns: Turn[]): (Turn & { scope_id: string })[] =>
    turns.map((turn) => ({ ...turn, scope_id: sessions.get(turn.session_key)?.scope_id ?? "" }));
  const known = await listScopes(store);
  const labels = new Map(known.map(({ scope_id, label }) => [scope_id, label]));

  const served = new Map<string, Injection[]>();
  for (const one of await injectionsInto(
    store,
    [...sessions.values()].map(({ session_id }) => session_id),
  ))
    served.set(one.session_id, [...(served.get(one.session_id) ?? []), one]);
  const rules = await listRecords(store, { scopes, kinds: RULE_KINDS, status: "all" }, { limit: MOST_RULES, order: "said_at" });
  const ruleIds = new Set(rules.filter(({ status }) => status !== "archived").map(({ record_id }) => record_id));
  const sessionIds = new Map([
    ...rules.flatMap(({ evidence }) => evidence).map((one) => [one.session_key, one.session_id] as const),
    ...recent.map((one) => [one.key, one.session_id] as const),
  ]);

  const findings: Finding[] = [];
  const report = (pattern_type: Pattern, scope: string, turns: Failure["times"], told: Told): void => {
    const evidence = turns
      .toSorted((a, b) => (a.at ?? "").localeCompare(b.at ?? ""))
      .slice(-SHOWN_EVIDENCE)
      .map(({ session_key, turn, speaker, text, at, command }) => {
        return { session_id: sessionIds.get(session_key) ?? "", session_key, turn, speaker, quote: text, at, command };
      });
    const severity = pattern_type === "restated_after_served" || sessionsOf(turns) >= 3 ? "high" : "medium";
    const counts = { scope_label: labels.get(scope) ?? "", count: turns.length, session_count: sessionsOf(turns) };
    findings.push({ pattern_type, severity, ...counts, cause: null, command: null, evidence_record_ids: [], ...told, evidence });
  };

  let restated = 0;
  const prompts = scoped(await readOwnPrompts(store, config, [...sessions.values()]));
  const projects = known.filter(({ scope_type }) => scope_type === "project").map(({ scope_id }) => scope_id);
  for (const { text: title, scope_id, record, said } of groupRepeats(rules, prompts, projects)) {
    const id = record?.record_id;
    const missed = said.filter(
      ({ session_key, at }) => id && wasServed(id, at, served.get(sessions.get(session_key)?.session_id ?? "") ?? []),
    );
    restated += sessionsOf(missed);
    const about = { title, evidence_record_ids: id ? [id] : [] };
    if (missed.length > 0)
      report("restated_after_served", scope_id, missed, {
        ...about,
        summary: `Said again after Lerim had served it: ${tally(missed)}.`,
      });
    if (sessionsOf(said) > 1 && said.some(({ session_key }) => sessions.has(session_key)))
      report("repeated_correction", scope_id, said, { ...about, summary: `Said ${tally(said)}.` });
  }
  for (const { command = null, cause, scope_id, times } of groupFailures(
    scoped(await readFailedCalls(store, [...sessions.keys()])),
  )) {
    const summary = `Failed ${tally(times)}${command ? `: ${cause}` : "."}`;
    report("recurring_failure", scope_id, times, { title: command ?? cause, summary, cause, command });
  }

  const servings = [...served.values()].flatMap((all) => [...new Set(all.flatMap(({ record_ids }) => record_ids))]);
  const rules_served = servings.filter((id) => ruleIds.has(id)).length;
  const of = (pattern: Pattern): Finding[] =>
    findings
      .filter(({ pattern_type }) => pattern_type === pattern)
      .sort((a, b) => b.session_count - a.session_count || b.count - a.count);
  const [misses, repeats, failures] = [of("restated_after_served"), of("repeated_correction"), of("recurring_failure")];
  return {
    window_started_at: started,
    window_ended_at: ended,
    findings: [misses, repeats, failures].flatMap((some) => some.slice(0, MOST_FINDINGS)),
    metrics: {
      sessions_considered: sessions.size,
      records_considered: ruleIds.size,
      repeated_correction: repeats.length,
      restated_after_served: misses.length,
      recurring_failure: failures.length,
      rules_served,
      rules_restated: restated,
      miss_rate: rules_served > 0 ? restated / rules_served : null,
    },
  };
}

/** Whether one of a session's injections gave the agent this record before the time `at`. */
function wasServed(recordId: string, at: string | null, injections: Injection[]): boolean {
  return injections.some(({ record_ids, event, at: servedAt }) => {
    const lead = Date.parse(at ?? "") - Date.parse(servedAt);
    return record_ids.includes(recordId) && lead > (event !== "start" ? SAME_PROMPT_MILLISECONDS : 0);
  });
}

function sessionsOf(turns: PlacedTurn[]): number {
  return new Set(turns.map(({ session_key }) => session_key)).size;
}

function tally(turns: PlacedTurn[]): string {
  return `${plural(turns.length, "time")} in ${plural(sessionsOf(turns), "session")}`;
}
