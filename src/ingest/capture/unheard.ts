import type { Config } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import { wordsIn } from "../../core/forgetting/phrases.js";
import { digest } from "../../core/hash.js";
import type { Session, Turn } from "../../core/session.js";
import { addSeconds } from "../../core/time.js";
import { isLeftOut, type Pauses, type Period, readPauses } from "../../runtime/pause.js";
import { readUnheard, saveUnheard, type Unheard } from "../../runtime/unheard-log.js";
import { statOf } from "../../sources/files.js";
import type { SessionRef } from "../../sources/source.js";
import { outlineTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { fingerprintOf } from "./capture.js";
import type { ConnectedSource } from "./connected-sources.js";
import { discover, type Found } from "./discover.js";
import { tryReading } from "./session-cache.js";

/** What one run knows of the turns that were said during a pause or in a disabled conversation. */
export interface Screen {
  config: Config;
  env: Environment;
  dryRun: boolean;
  unheard: Unheard;
  /** Each agent's sessions by id, listed when a fork's parent is first looked for. */
  listed: Map<ConnectedSource, Map<string, SessionRef>>;
}

/** Fewer words than this are said by anyone, anywhere. */
const DISTINCTIVE_WORDS = 5;

export function openScreen(config: Config, env: Environment, dryRun = false): Screen {
  return { config, env, dryRun, unheard: readUnheard(env), listed: new Map() };
}

/**
 * The session without what Lerim was told not to hear; the very same one if that is nothing. The hashes of those turns are
 * kept, since a fork may copy them under new times, and a transcript may give them no time at all.
 */
export async function withoutUnheard(store: Store, screen: Screen, found: Found, session: Session): Promise<Session> {
  const pauses = readPauses(screen.env);
  if (pauses.periods.length === 0 && pauses.sessions.size === 0) return session;
  const { unheard } = screen;
  const { id, forkedFrom } = session;
  const isDisabled =
    isLeftOut(pauses, id) || (forkedFrom !== undefined && !(await screenParent(store, screen, found, forkedFrom, pauses)));
  const stored = new Set(found.key === null ? [] : (await outlineTurns(store, found.key)).map(({ fingerprint }) => fingerprint));
  const unsurveyed = unsurveyedFor(id, found.connected, screen, pauses);
  const spans = spansOf(session, found.ref);
  let followsUnheard = false;
  const gone = session.turns.map((turn, at) => {
    const [from, to] = spans[at] as Span;
    const isNew = !stored.has(fingerprintOf(turn, id));
    const isPaused = from === to ? overlaps(pauses.periods, from, to) : isNew && overlaps(unsurveyed, from, to);
    const isReply = followsUnheard && turn.speaker !== "user" && from !== to;
    followsUnheard =
      isDisabled || isPaused || (isNew && (isReply || marksOf(turn, id, forkedFrom).some((mark) => unheard.turns.has(mark))));
    return followsUnheard;
  });
  if (!gone.includes(true)) return session;
  const hashes = session.turns
    .flatMap((turn, at) => (gone[at] ? marksOf(turn, id, id) : []))
    .filter((hash) => !unheard.turns.has(hash));
  if (hashes.length > 0 || unsurveyed.length > 0 || !unheard.sessions.has(id))
    saveUnheard(screen.dryRun ? undefined : screen.env, unheard, id, hashes);
  // A client makes the title from any of the turns.
  return { ...session, title: undefined, turns: session.turns.filter((_, at) => !gone[at]) };
}

/** Reads the disabled conversations before any other, since a fork of one need not name it. */
export async function screenDisabled(store: Store, screen: Screen, found: Found[]): Promise<void> {
  const pauses = readPauses(screen.env);
  for (const one of pauses.sessions.size > 0 ? found : [])
    if (isLeftOut(pauses, one.ref.id)) await screenFound(store, screen, one);
}

/** Just before a pause ends, notes what was said in it. Gives the agents of which every changed session could be read. */
export async function surveyPause(store: Store, screen: Screen, sources: ConnectedSource[], since: string): Promise<string[]> {
  const surveyed: string[] = [];
  for (const connected of sources) {
    const { found, problems } = await discover(store, connected, { since });
    let isWhole = problems.length === 0;
    for (const one of found) if (!(await screenFound(store, screen, one))) isWhole = false;
    if (isWhole) surveyed.push(connected.source.id);
  }
  return surveyed;
}

async function screenFound(store: Store, screen: Screen, found: Found): Promise<boolean> {
  const { reading } = tryReading(found.connected.source, found.ref, screen.config.dataDir);
  if (reading?.session) await withoutUnheard(store, screen, found, reading.session);
  return reading !== undefined;
}

/** Notes what a fork's parent holds that is not to be heard. False if it was disabled, and its turns can no longer be told. */
async function screenParent(
  store: Store,
  screen: Screen,
  { connected }: Found,
  parent: string,
  pauses: Pauses,
): Promise<boolean> {
  const isDisabled = isLeftOut(pauses, parent);
  if (!isDisabled && unsurveyedFor(parent, connected, screen, pauses).length === 0) return true;
  const refs = screen.listed.get(connected) ?? new Map(connected.source.list(connected.roots).refs.map((ref) => [ref.id, ref]));
  screen.listed.set(connected, refs);
  const ref = refs.get(parent);
  refs.delete(parent);
  if (ref) await screenFound(store, screen, { connected, ref, key: null });
  return !isDisabled || screen.unheard.sessions.has(parent);
}

/** The pauses since whose end nobody has read the session. What it said in the others has its hash in the log. */
function unsurveyedFor(session: string, { source }: ConnectedSource, { unheard }: Screen, { periods }: Pauses): Period[] {
  const marked = unheard.sessions.get(session) ?? "";
  return periods.filter(({ to, surveyed }) => !to || (!surveyed?.includes(source.id) && to > marked));
}

/**
 * The hashes by which a turn is known again. A fork may give its copies new ids and times, so one is of its words and the
 * `origin` session. A turn with neither id nor time is known anywhere by its words, if they are enough.
 */
function marksOf(turn: Turn, session: string, origin: string | undefined): string[] {
  const isBare = !turn.key && !turn.at && wordsIn(turn.text.slice(0, 2000)).length >= DISTINCTIVE_WORDS;
  const byWords = [...(origin ? [origin] : []), ...(isBare ? [""] : [])].map((within) => digest(within, turn.speaker, turn.text));
  return [fingerprintOf(turn, session), ...byWords];
}

type Span = [from: string, to: string];

/** When each turn may have been said. One with no time lies between its neighbours, and Cursor gives a time only to the minute. */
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
