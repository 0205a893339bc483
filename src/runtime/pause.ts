import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome } from "../core/environment.js";
import { digest } from "../core/hash.js";
import { asArray, asText, type JsonObject } from "../core/json.js";
import { addSeconds, now } from "../core/time.js";
import { appendEvent, readEvents } from "./event-log.js";

export const DISABLE_VARIABLE = "LERIM_DISABLE";
export const PAUSE_LOG = "pauses.jsonl";

/** On a full disk an append fails but an empty file can still be created, so the event is then encoded in a file name. */
const EMPTY_FILE = /^(?:paused-(\d{13})|left-out-(\w+))$/;

export interface Period {
  from: string;
  to?: string;
  /** The agents whose changed sessions were all scanned when the pause ended, to log the hashes of the turns said during it. */
  surveyed?: unknown[];
}

/**
 * The periods and conversations that must not be captured. They stay in the clients' transcripts, so every ingest checks this.
 */
export interface Pauses {
  /** While Lerim is paused, the last period has no `to`. */
  periods: Period[];
  /** The ids, or hashes of the ids, of conversations that ran with `LERIM_DISABLE` set. */
  sessions: Set<string>;
}

export function readPauses(env: Environment): Pauses {
  const pauses: Pauses = { periods: [], sessions: new Set() };
  for (const { paused, resumed, surveyed, session } of pauseEvents(env)) {
    const open = pauses.periods.find(({ to }) => !to);
    if (typeof paused === "string" && !open) pauses.periods.push({ from: paused });
    if (typeof resumed === "string" && open) Object.assign(open, { to: resumed, surveyed: asArray(surveyed) });
    if (typeof session === "string") pauses.sessions.add(session);
  }
  return pauses;
}

/** The pause events, sorted by time, since restoring a backup may have appended older ones. */
export function pauseEvents(env: Environment): JsonObject[] {
  const home = lerimHome(env);
  const named = (existsSync(home) ? readdirSync(home) : []).flatMap((name): JsonObject[] => {
    const [found, time, session] = EMPTY_FILE.exec(name) ?? [];
    return found ? [time ? { paused: new Date(Number(time)).toISOString() } : { session }] : [];
  });
  const timeOf = ({ paused, resumed }: JsonObject): number => Date.parse(asText(paused ?? resumed) ?? "") || 0;
  return [...readEvents(join(home, PAUSE_LOG)), ...named].sort((a, b) => timeOf(a) - timeOf(b));
}

export function pausedSince(env: Environment): string | undefined {
  return readPauses(env).periods.find(({ to }) => !to)?.from;
}

export function isDisabled(env: Environment): boolean {
  return !/^(?:0|false|no|off)?$/i.test(env.vars[DISABLE_VARIABLE] ?? "");
}

export function isLeftOut({ sessions }: Pauses, session: string): boolean {
  return sessions.size > 0 && (sessions.has(session) || sessions.has(digest(session)));
}

export function startPause(env: Environment): void {
  const last = readPauses(env).periods.at(-1);
  if (last && !last.to) return;
  const paused = notBefore(last?.to);
  saveEvent(env, { paused }, () => `paused-${Date.parse(paused)}`);
}

export function endPause(env: Environment, surveyed: string[]): void {
  const since = pausedSince(env);
  if (since) appendEvent(join(lerimHome(env), PAUSE_LOG), { resumed: notBefore(since), surveyed });
}

export function leaveOutSession(env: Environment, session: string): void {
  if (!isLeftOut(readPauses(env), session)) saveEvent(env, { session }, () => `left-out-${digest(session)}`);
}

/** The present time, or just after `last` if the clock was set back, so that events stay in order. */
function notBefore(last: string | undefined): string {
  return last && last >= now() ? addSeconds(last, 0.001) : now();
}

function saveEvent(env: Environment, event: JsonObject, fileName: () => string): void {
  try {
    appendEvent(join(lerimHome(env), PAUSE_LOG), event);
  } catch {
    writeFileSync(join(lerimHome(env), fileName()), "", { mode: 0o600 });
  }
}
