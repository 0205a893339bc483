import * as z from "zod";
import { PROTOCOLS } from "../../connect/hooks/protocols.js";
import { LerimError } from "../../core/errors.js";
import type { MemoryRecord } from "../../core/record.js";
import { OWNER_SCOPE } from "../../core/scope.js";
import { shorten } from "../../core/text.js";
import { buildBrief } from "../../recall/brief.js";
import { assembleInjection, budgetOf } from "../../recall/inject/inject.js";
import { type Place, type Selection, selectExactly, selectForRecall } from "../../recall/selection.js";
import type { Served } from "../../recall/serve.js";
import { pausedSince } from "../../runtime/pause.js";
import { latestInjections, recordOfLine, type ServedInjection } from "../../store/records/injections.js";
import { findRecords, withoutKey } from "../../store/records/records.js";
import { listScopes } from "../../store/scopes.js";
import { listLatestActive, listSessions } from "../../store/sessions/sessions.js";
import { outlinePrompts, readTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { limit, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { DOCUMENT_CHARACTERS } from "./documents.js";

const HOOKED = Object.keys(PROTOCOLS);
const SESSIONS_LOOKED_AT = 20;
const PROMPT_CHARACTERS = 300;
/** The largest gap expected between a prompt's timestamp in the transcript and the time of the hook that it triggered. */
const SAME_MOMENT_MILLISECONDS = 5000;

export const openingBrief = operation({
  summary: "Show exactly what the hook would give a new conversation now, with the record behind each line.",
  access: "read",
  scopeSafe: true,
  input: z.object({
    ...scopeInputs,
    agent: z.string().trim().toLowerCase().optional().describe("Whose brief. Default: the agent that last worked there"),
  }),
  async run({ agent: named, ...request }, context) {
    if (named !== undefined && !HOOKED.includes(named))
      throw new LerimError("usage", `"${named}" has no hooks. Give --agent one of: ${HOOKED.join(", ")}.`);
    const place = await placeOf(context);
    const { store } = place;
    const asked = await selectForRecall(place, request);
    const { focus } = asked;
    const isHooked = !focus || focus.scope_type === "project" || focus.scope_id === OWNER_SCOPE.id;
    const agent = isHooked ? (named ?? (await latestAgent(store, asked))) : null;
    const { text, record_ids, omitted = 0, max_chars } = await briefFor(place, asked, agent);
    return {
      scope_id: focus?.scope_id ?? null,
      scope_label: focus?.label ?? OWNER_SCOPE.name,
      ...{ agent, agents: HOOKED, text, omitted, max_chars },
      sections: sectionsOf(text, (await findRecords(store, record_ids)).map(withoutKey)),
      paused: isHooked && pausedSince(context.env) !== undefined,
    };
  },
});

export const injectionList = operation({
  summary:
    "List what hooks injected and the briefs fetched through MCP, latest first: the text as served, and what called for it.",
  access: "read",
  scopeSafe: true,
  input: z.object({ ...scopeInputs, limit: limit(50, 500) }),
  async run(asked, context) {
    const place = await placeOf(context);
    const { store } = place;
    const injections = await latestInjections(store, (await selectExactly(place, asked)).scopes, asked.limit);
    const labels = new Map((await listScopes(store)).map(({ scope_id, label }) => [scope_id, label]));
    const records = await findRecords(
      store,
      injections.flatMap(({ record_ids }) => record_ids),
    );
    const rows = [];
    for (const injection of injections) {
      const { record_ids: ids, session_id: sessionId, scope_id } = injection;
      const [session] = await listSessions(store, { sessionId, scopes: scope_id ? [scope_id] : undefined }, { limit: 1 });
      rows.push({
        ...injection,
        scope_label: labels.get(scope_id ?? "") ?? null,
        session_key: session?.key ?? null,
        prompt: session ? await promptOf(store, session.key, injection) : null,
        records: records.filter(({ record_id }) => ids.includes(record_id)).map(({ record_id, body }) => ({ record_id, body })),
      });
    }
    return { rows, max_chars: budgetOf(context.config).characters };
  },
});

/**
 * The brief that the session-start hook would give `agent`. For a scope that hooks do not serve, `agent` is null and the result
 * is what the `brief` operation returns.
 */
async function briefFor(
  { store, config }: Place,
  asked: Selection,
  agent: string | null,
): Promise<Served & { max_chars: number }> {
  if (!agent) return { ...(await buildBrief(store, asked, DOCUMENT_CHARACTERS)), max_chars: DOCUMENT_CHARACTERS };
  // A hook never serves all scopes at once: outside a project, it serves only the owner's personal scope.
  const within = asked.focus?.scope_type === "project" ? asked : { name: OWNER_SCOPE.name, scopes: [OWNER_SCOPE.id] };
  const budget = budgetOf(config, PROTOCOLS[agent]?.maxBytes);
  const wanted = { brief: true, prompt: "", first: false, session: "", held: [], budget };
  return { ...(await assembleInjection(store, { ...within, reader: agent }, wanted)), max_chars: budget.characters };
}

async function latestAgent(store: Store, { focus }: Selection): Promise<string> {
  const latest = await listLatestActive(store, { scopes: focus && [focus.scope_id] }, SESSIONS_LOOKED_AT);
  return latest.find(({ agent }) => HOOKED.includes(agent))?.agent ?? "claude";
}

function sectionsOf(text: string, records: MemoryRecord[]): { title: string; records: MemoryRecord[] }[] {
  return text
    .split("\n## ")
    .slice(1)
    .map((section) => {
      const [title = "", ...lines] = section.split("\n");
      return { title, records: lines.flatMap((line) => records.find(({ record_id }) => record_id === recordOfLine(line)) ?? []) };
    });
}

/**
 * Finds the captured turn whose prompt triggered an injection; the hook logs only the prompt's length, so that no unredacted text
 * is kept. Prefers a turn that matches in both time and length, then the only turn at that time, then the only one of that
 * length.
 */
async function promptOf(
  store: Store,
  key: number,
  { cause, at }: ServedInjection,
): Promise<{ turn: number; text: string } | null> {
  if (!cause.prompt_length) return null;
  const apart = (turn: { at: string | null }): number =>
    turn.at ? Math.abs(Date.parse(turn.at) - Date.parse(at)) : Number.MAX_VALUE;
  const prompts = (await outlinePrompts(store, key)).sort((a, b) => apart(a) - apart(b));
  const atOnce = prompts.filter((one) => apart(one) <= SAME_MOMENT_MILLISECONDS);
  const fits = prompts.filter(({ length }) => length === cause.prompt_length);
  const found =
    atOnce.find((one) => fits.includes(one)) ?? (atOnce.length === 1 ? atOnce[0] : fits.length === 1 ? fits[0] : undefined);
  const [turn] = found ? await readTurns(store, key, found.turn, found.turn) : [];
  return turn ? { turn: turn.turn, text: shorten(turn.text, PROMPT_CHARACTERS) } : null;
}
