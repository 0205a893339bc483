import type { Config } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import { wordsIn } from "../../core/forgetting/phrases.js";
import { digest } from "../../core/hash.js";
import type { Session, Turn } from "../../core/session.js";
import { addSeconds } from "../../core/time.js";
import { isLeftOut, type Pauses, type Period, readPauses } from "../../runtime/pause.js";
import { readSkippedTurns, type SkippedTurns, saveSkippedTurns } from "../../runtime/skipped-turns.js";
import { statOf } from "../../sources/files.js";
import type { SessionRef } from "../../sources/source.js";
import { outlineTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { fingerprintOf } from "./capture.js";
import type { ConnectedSource } from "./connected-sources.js";
import { discover, type Found } from "./discover.js";
import { tryParsing } from "./session-cache.js";

/** One ingest's state for filtering out "unheard" turns: those said during a pause or in a disabled conversation. */
export interface PauseFilter {
  config: Config;
  env: Environment;
  dryRun: boolean;
  unheard: SkippedTurns;
  /** Each agent's sessions by id, listed when a fork's parent is first looked for. */
  listed: Map<ConnectedSource, Map<string, SessionRef>>;
}

/** A shorter text is too common to identify a turn by its words alone. */
const DISTINCTIVE_WORDS = 5;

export function openPauseFilter(config: Config, env: Environment, dryRun = false): PauseFilter {
  return { config, env, dryRun, unheard: readSkippedTurns(env), listed: new Map() };
}

/**
 * Removes the turns said during a pause or in a disabled conversation; returns the same object if there are none. Their hashes
 * are logged, since times alone cannot identify them later: a fork may copy them with new times, or they may have none.
 */
export async function withoutPausedTurns(store: Store, filter: PauseFilter, found: Found, session: Session): Promise<Session> {
  const pauses = readPauses(filter.env);
  if (pauses.periods.length === 0 && pauses.sessions.size === 0) return session;
  const { unheard } = filter;
  const { id, forkedFrom } = session;
  const isDisabled =
    isLeftOut(pauses, id) || (forkedFrom !== undefined && !(await screenParent(store, filter, found, forkedFrom, pauses)));
  const stored = new Set(found.key === null ? [] : (await outlineTurns(store, found.key)).map(({ fingerprint }) => fingerprint));
  const unsurveyed = unsurveyedFor(id, found.connected, filter, pauses);
  const spans = spansOf(session, found.ref);
  let followsUnheard = false;
  const gone = session.turns.map((turn, at) => {
    const [from, to] = spans[at] as Span;
    const isNew = !stored.has(fingerprintOf(turn, id));
    const isPaused = from === to ? overlaps(pauses.periods, from, to) : isNew && overlaps(unsurveyed, from, to);
    const isReply = followsUnheard && turn.speaker !== "user" && from !== to;
    followsUnheard =
      isDisabled || isPaused || (isNew && (isReply || hashesOf(turn, id, forkedFrom).some((mark) => unheard.turns.has(mark))));
    return followsUnheard;
  });
  if (!gone.includes(true)) return session;
  const hashes = session.turns
    .flatMap((turn, at) => (gone[at] ? hashesOf(turn, id, id) : []))
    .filter((hash) => !unheard.turns.has(hash));
  if (hashes.length > 0 || unsurveyed.length > 0 || !unheard.sessions.has(id))
    saveSkippedTurns(filter.dryRun ? undefined : filter.env, unheard, id, hashes);
  // The title may have been made from a removed turn.
  return { ...session, title: undefined, turns: session.turns.filter((_, at) => !gone[at]) };
}

/** Logs the turn hashes of disabled conversations before any capture, since a fork does not always name its parent. */
export async function logDisabledTurns(store: Store, filter: PauseFilter, found: Found[]): Promise<void> {
  const pauses = readPauses(filter.env);
  for (const one of pauses.sessions.size > 0 ? found : [])
    if (isLeftOut(pauses, one.ref.id)) await screenFound(store, filter, one);
}

/**
 * Just before a pause ends, logs the hashes of the turns said during it. Returns the agents whose changed sessions were all
 * readable.
 */
export async function logPausedTurns(
  store: Store,
  filter: PauseFilter,
  sources: ConnectedSource[],
  since: string,
): Promise<string[]> {
  const surveyed: string[] = [];
  for (const connected of sources) {
    const { found, problems } = await discover(store, connected, { since });
    let isWhole = problems.length === 0;
    for (const one of found) if (!(await screenFound(store, filter, one))) isWhole = false;
    if (isWhole) surveyed.push(connected.source.id);
  }
  return surveyed;
}

async function screenFound(store: Store, filter: PauseFilter, found: Found): Promise<boolean> {
  const { reading } = tryParsing(found.connected.source, found.ref, filter.config.dataDir);
  if (reading?.session) await withoutPausedTurns(store, filter, found, reading.session);
  return reading !== undefined;
}

/**
 * Logs the hashes of the unheard turns in a fork's parent. False if the parent was disabled and its hashes are not available, in
 * which case the whole fork must be left out.
 */
async function screenParent(
  store: Store,
  filter: PauseFilter,
  { connected }: Found,
  parent: string,
  pauses: Pauses,
): Promise<boolean> {
  const isDisabled = isLeftOut(pauses, parent);
  if (!isDisabled && unsurveyedFor(parent, connected, filter, pauses).length === 0) return true;
  const refs = filter.listed.get(connected) ?? new Map(connected.source.list(connected.roots).refs.map((ref) => [ref.id, ref]));
  filter.listed.set(connected, refs);
  const ref = refs.get(parent);
  refs.delete(parent);
  if (ref) await screenFound(store, filter, { connected, ref, key: null });
  return !isDisabled || filter.unheard.sessions.has(parent);
}

/**
 * The pauses that are still open, or whose turns in this session have not been logged. For the other pauses, the logged hashes
 * identify the turns.
 */
function unsurveyedFor(session: string, { source }: ConnectedSource, { unheard }: PauseFilter, { periods }: Pauses): Period[] {
  const marked = unheard.sessions.get(session) ?? "";
  return periods.filter(({ to, surveyed }) => !to || (!surveyed?.includes(source.id) && to > marked));
}

/**
 * The hashes that identify a turn later: its fingerprint; its text with the `origin` session, since a fork may give copies new
 * ids and times; and its text alone, if it is long enough and has neither id nor time.
 */
function hashesOf(turn: Turn, session: string, origin: string | undefined): string[] {
  const isBare = !turn.key && !turn.at && wordsIn(turn.text.slice(0, 2000)).length >= DISTINCTIVE_WORDS;
  const byWords = [...(origin ? [origin] : []), ...(isBare ? [""] : [])].map((within) => digest(within, turn.speaker, turn.text));
  return [fingerprintOf(turn, session), ...byWords];
}

type Span = [from: string, to: string];

/**
 * The earliest and latest time of each turn. An undated turn lies between its neighbours, and a whole-minute time (Cursor records
 * no seconds) covers that minute.
 */
function spansOf({ turns, startedAt }: Session, { path, modifiedAt }: SessionRef): Span[] {
  const latest = (at: string): string => (at.endsWith(":00.000Z") ? addSeconds(at, 60) : at);
  let next = modifiedAt;
  const ends = turns.toReversed().map(({ at }) => {
    next = at ? latest(at) : next;
    return next;
  });
  const born = statOf(path)?.birthtime.toISOString() ?? "";
  let previous = startedAt ?? born;
  return turns.map(({ at }, index) => {
    previous = at ?? previous;
    return [previous, ends[turns.length - 1 - index]].sort() as Span;
  });
}

function overlaps(periods: Period[], from: string, to: string): boolean {
  return periods.some((period) => to >= period.from && (!period.to || from < period.to));
}
