import { LerimError } from "../../core/errors.js";
import type { Scope } from "../../core/scope.js";
import { addSeconds, now } from "../../core/time.js";
import { takeLock } from "../../store/queue/locks.js";
import { listReadings, listUnread, type UnreadFilter, type UnreadSession } from "../../store/readings.js";
import { listScopes } from "../../store/scopes.js";
import { addLearnt, nothingLearnt } from "../learnt.js";
import { maySee } from "../model-access.js";
import { type ModelReading, type ModelRun, readByModel } from "./by-model.js";

/** After a failed reading, automatic reading of that scope pauses for this long. */
const BACK_OFF_SECONDS = 3600;

export interface Wanted extends UnreadFilter {
  agents?: string[];
  /** Read only this many of the latest sessions. */
  most?: number;
  /** The id of the project that the person is in. A remote model may read it even if they have not added it. */
  here?: string;
  /** The reading is automatic, so it skips a scope whose last reading failed recently. */
  unasked?: boolean;
}

export interface Readings extends Omit<ModelReading, "reading_id"> {
  reading_ids: string[];
}

/** The unread sessions that the model may see, by scope. */
export async function unreadFor({ store, model, config }: ModelRun, wanted: Wanted): Promise<Map<Scope, UnreadSession[]>> {
  const unread = await listUnread(store, wanted);
  const scopes = new Map(unread.length > 0 ? (await listScopes(store)).map((scope) => [scope.scope_id, scope]) : []);
  const visible = unread
    .filter(({ agent }) => wanted.agents?.includes(agent) ?? true)
    .filter(({ scope_id, cwd }) =>
      maySee(scope_id === wanted.here ? { remote: false } : model, scopes.get(scope_id), cwd, config),
    )
    .sort((a, b) => (a.started_at ?? a.captured_at).localeCompare(b.started_at ?? b.captured_at));
  const byScope = new Map<Scope, UnreadSession[]>();
  for (const session of wanted.most ? visible.slice(-wanted.most) : visible) {
    const scope = scopes.get(session.scope_id) as Scope;
    if (!byScope.get(scope)?.push(session)) byScope.set(scope, [session]);
  }
  return byScope;
}

/** Sends the wanted sessions to the model, one scope at a time. Stops as soon as the model is unavailable. */
export async function readUnread(run: ModelRun, wanted: Wanted): Promise<Readings> {
  const all: Readings = { reading_ids: [], pages: 0, pages_left: 0, sessions: [], learnt: nothingLearnt() };
  for (const [scope, sessions] of await unreadFor(run, wanted)) {
    if (wanted.unasked && (await hasJustFailed(run, scope))) continue;
    // Sessions given by key belong to the caller's job and need no scope lock, so workers can read one scope's submissions in
    // parallel.
    const one = await (wanted.keys ? readByModel(run, scope, sessions) : readUnderLock(run, scope, sessions));
    if (!one) {
      if (!wanted.dueBy)
        all.failure ??= new LerimError("wrong_state", `${scope.label} is being read already. See: lerim learn status`);
      continue;
    }
    if (one.reading_id) all.reading_ids.push(one.reading_id);
    Object.assign(all, {
      pages: all.pages + one.pages,
      pages_left: all.pages_left + one.pages_left,
      sessions: all.sessions.concat(one.sessions),
    });
    addLearnt(all.learnt, one.learnt);
    all.failure = one.failure ?? all.failure;
    if (one.failure?.code === "model_unavailable") break;
  }
  return all;
}

/** Reads under the scope's lock, so that no page is paid for twice. Undefined if another process holds the lock. */
async function readUnderLock(run: ModelRun, scope: Scope, sessions: UnreadSession[]): Promise<ModelReading | undefined> {
  const lock = await takeLock(run.store, `reading ${scope.scope_id}`);
  if (!lock) return undefined;
  const onPage = async (done: number, total: number): Promise<void> => {
    await lock.renew();
    await run.onPage?.(done, total);
  };
  try {
    return await readByModel({ ...run, onPage }, scope, await listUnread(run.store, { keys: sessions.map(({ key }) => key) }));
  } finally {
    await lock.release();
  }
}

async function hasJustFailed({ store }: ModelRun, { scope_id }: Scope): Promise<boolean> {
  const [latest] = await listReadings(store, { scopes: [scope_id] }, 1);
  return Boolean(latest?.error) && addSeconds(latest?.updated_at ?? "", BACK_OFF_SECONDS) > now();
}
