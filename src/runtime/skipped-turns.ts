import { join } from "node:path";
import { type Environment, lerimHome } from "../core/environment.js";
import { asArray, asText } from "../core/json.js";
import { now } from "../core/time.js";
import { appendEvent, readEvents } from "./event-log.js";

export const UNHEARD_LOG = "unheard.jsonl";

/** The hashes of turns left out by a pause or `LERIM_DISABLE`, and by session id, when turns were last left out. */
export interface SkippedTurns {
  turns: Set<unknown>;
  sessions: Map<string, string>;
}

export function readSkippedTurns(env: Environment): SkippedTurns {
  const events = readEvents(join(lerimHome(env), UNHEARD_LOG));
  return {
    turns: new Set(events.flatMap(({ turns }) => asArray(turns))),
    sessions: new Map(events.map(({ session, at }) => [String(session), asText(at) ?? ""])),
  };
}

/** Logs left-out turns and adds them to `unheard`. Without `env`, as in a dry run, nothing is written to disk. */
export function saveSkippedTurns(env: Environment | undefined, unheard: SkippedTurns, session: string, hashes: string[]): void {
  const [turns, at] = [[...new Set(hashes)], now()];
  if (env) appendEvent(join(lerimHome(env), UNHEARD_LOG), { session, at, turns });
  for (const hash of turns) unheard.turns.add(hash);
  unheard.sessions.set(session, at);
}
