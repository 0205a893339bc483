import type { Config } from "../core/config/config.js";
import { findProfile } from "../core/config/find-profile.js";
import { randomId } from "../core/hash.js";
import { LIMITS } from "../core/limits.js";
import type { Change, StoredEvidence } from "../core/record.js";
import { appliesJson } from "../core/records/applies.js";
import type { StoredSession } from "../core/session.js";
import { shorten } from "../core/text.js";
import { relationOf } from "../curate/relation.js";
import { authorityOf } from "../learn/authority.js";
import { type Learnt, nothingLearnt, tally } from "../learn/learnt.js";
import { type Habit, habitsIn, isHabit } from "../learn/local/habits.js";
import { type Prompt, recursIn } from "../learn/repeats.js";
import { needsApproval, recordsToCompare, recurate } from "../learn/similar.js";
import { attempt } from "../sources/files.js";
import { latestTombstone } from "../store/forget/tombstones.js";
import { hasPendingJobs } from "../store/queue/jobs.js";
import type { StoredForComparison } from "../store/records/compared.js";
import { applyChanges } from "../store/records/record-changes.js";
import { findRecord } from "../store/records/records.js";
import { listSessions, type SessionHeader } from "../store/sessions/sessions.js";
import { readPrompts } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";
import { stanceOf } from "../text/stance.js";
import { stems } from "../text/words.js";
import { findSource } from "./capture/connected-sources.js";

/** Habits are counted over this many of a project's latest sessions, which bounds the work. */
const LATEST_SESSIONS = 300;
/** In characters. A longer prompt is a pasted plan or was sent by a program, so it is not counted. */
const LONGEST_PROMPT = 4000;

/**
 * Updates the records of a project's habits (requests that recur across sessions) after one of its sessions is extracted. Prompts
 * that a reader has read are not counted. If the session has only gained turns since turn `after`, the project is recounted only
 * when a new prompt repeats a request.
 */
export async function learnHabits(store: Store, session: StoredSession, config: Config, after?: number): Promise<Learnt> {
  const [learnt, scopeId] = [nothingLearnt(), session.scope_id];
  // Counting covers the whole project, so it is left to the project's last queued job.
  if (!findSource(session.agent) || (await hasPendingJobs(store, scopeId))) return learnt;
  if (after !== undefined && !session.turns.some(({ turn, speaker }) => turn > after && speaker === "user")) return learnt;
  const tombstoneBefore = await latestTombstone(store);
  const latest = await listSessions(store, { scopes: [scopeId] }, { limit: LATEST_SESSIONS });
  const headers = new Map(latest.filter(({ agent }) => findSource(agent)).map((header) => [header.key, header]));
  const prompts = await unreadPrompts(store, headers, config);
  const added = prompts.filter(({ session_key, turn }) => session_key === session.key && turn > (after ?? 0));
  const habits = after === undefined || recursIn(added, prompts) ? habitsIn(prompts) : [];
  if (habits.length === 0) return learnt;

  const held = await needsApproval(store, scopeId, config);
  const actors = new Map(prompts.map(({ session_key, turn, actor }) => [`${session_key} ${turn}`, actor]));
  return store.transaction(async (writing) => {
    // The prompts were read outside the transaction, and a forget has run since. Write nothing; a later run recounts them.
    if ((await latestTombstone(writing)) !== tombstoneBefore) return learnt;
    for (const habit of habits) {
      const header = headers.get(habit.quotes[0]?.session_key ?? 0) as SessionHeader;
      const evidence = habit.quotes.map((quote): StoredEvidence => {
        const source = { session_id: headers.get(quote.session_key)?.session_id ?? "", speaker: "user" } as const;
        return { ...quote, ...source, actor: actors.get(`${quote.session_key} ${quote.turn}`) ?? "user" };
      });
      const similar = await recordsToCompare(writing, habit.body, [scopeId]);
      const change = changeFor({ ...habit, isStanding: habit.isStanding && !held }, evidence, similar, header);
      if (!change) continue;
      await applyChanges(writing, [change]);
      const record = await findRecord(writing, change.type === "create" ? change.record.record_id : change.id);
      const consequences = record?.status === "active" ? await recurate(writing, record) : [];
      await applyChanges(writing, consequences);
      tally(learnt, [change, ...consequences]);
    }
    return learnt;
  }, scopeId);
}

async function unreadPrompts(
  store: Store,
  headers: Map<number, SessionHeader>,
  config: Config,
): Promise<(Prompt & { actor: string })[]> {
  // A missing profile is not an error here: the session's own extraction job reports it.
  const names = new Set([...headers.values()].map(({ profile }) => profile));
  const profiles = new Map([...names].map((name) => [name, attempt(name, [], () => findProfile(name, config))]));
  return (await readPrompts(store, [...headers.keys()], LONGEST_PROMPT)).filter((turn) => {
    const header = headers.get(turn.session_key) as SessionHeader;
    const profile = profiles.get(header.profile);
    return profile && turn.turn > header.model_turn && authorityOf(turn, profile) === "person" && !turn.metadata?.unvouched;
  });
}

/**
 * Creates or updates the habit's one record. Undefined if nothing is new, or if the habit is already covered by a record that a
 * person, a reader or the rule extractor decided on.
 */
function changeFor(
  habit: Habit,
  evidence: StoredEvidence[],
  similar: StoredForComparison[],
  header: SessionHeader,
): Change | undefined {
  const { kind, body, isStanding } = habit;
  const isOpen = ({ origin, status, reviewed_at, valid_until }: StoredForComparison): boolean =>
    origin === "local" && status !== "archived" && reviewed_at === null && valid_until === null;
  const isOwn = (claim: StoredForComparison): boolean =>
    isOpen(claim) && (isHabit(claim) || (claim.status === "suggested" && saysTheSame(claim, habit)));
  const covering = similar.filter(
    (claim) => covers(claim, habit) && (isOwn(claim) || !isOpen(claim) || claim.status === "active"),
  );
  const own = covering.find(isOwn);
  if (covering.length > 0 && !own) return undefined;

  const state = {
    kind,
    body,
    title: shorten(body, LIMITS.titleCharacters),
    status: isStanding ? "active" : "suggested",
  } as const;
  const applies = appliesJson({ always: true });
  if (own) {
    const fresh = evidence.filter(({ session_key }) => !own.evidence.some((item) => item.session_key === session_key));
    const isStale = fresh.length > 0 || (isStanding && own.status !== "active") || !isHabit(own);
    // An active record keeps its wording and status even if the latest sessions alone no longer make it a standing rule.
    const set = own.status === "active" && !isStanding ? {} : { ...state, applies };
    const cited = own.body.startsWith(body.slice(0, body.lastIndexOf(" (")))
      ? fresh
      : [...new Set([...evidence.slice(0, 1), ...fresh])];
    return isStale ? { type: "update", id: own.record_id, set, evidence: cited, reason: "Asked for again." } : undefined;
  }
  const [valid_from = header.started_at ?? header.captured_at] = evidence.flatMap(({ at }) => at ?? []).sort();
  const source = {
    origin: "local",
    scope_id: header.scope_id,
    source_name: header.agent,
    source_profile: header.profile,
  } as const;
  const record = { ...state, ...source, record_id: randomId("rec"), valid_from, details: { applies }, evidence };
  return { type: "create", record, reason: "Asked for in several sessions." };
}

/** Whether the record quotes the same words as the habit, means the same, or is an earlier wording of the habit. */
function covers(claim: StoredForComparison, habit: Habit): boolean {
  const quotes = claim.evidence.some((item) =>
    habit.quotes.some(
      ({ session_key, turn, quote }) => session_key === item.session_key && turn === item.turn && item.quote.includes(quote),
    ),
  );
  return quotes || saysTheSame(claim, habit) || (isHabit(claim) && habit.terms.every((term) => stems(claim.body).has(term)));
}

function saysTheSame(claim: StoredForComparison, { body }: Habit): boolean {
  return relationOf(stanceOf(claim.body), stanceOf(body)) === "repeat";
}
