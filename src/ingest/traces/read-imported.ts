import { digest } from "../../core/hash.js";
import type { Session } from "../../core/session.js";
import { addLearnt } from "../../learn/learnt.js";
import type { ModelRun } from "../../learn/reading/by-model.js";
import { readUnread } from "../../learn/reading/unread.js";
import { withLock } from "../../store/queue/locks.js";
import { listUnread } from "../../store/readings.js";
import { EVERY_ROW, listSessions, markUnextracted } from "../../store/sessions/sessions.js";
import { failureOf, type ImportedSession, type ImportPlan, importSession } from "./import-trace.js";

/** Has the model read a trace's sessions. `imported` holds their results in the same order, and is updated in place. */
export async function readImported(
  run: ModelRun,
  sessions: Session[],
  imported: ImportedSession[],
  plan: ImportPlan,
): Promise<void> {
  const { scope_id } = plan.scope;
  await readTogether(run, scope_id, imported);
  for (const [at, session] of sessions.entries()) {
    const result = imported[at];
    if (result?.status !== "imported" || !(await result.isDisplaced?.())) continue;
    // Another trace with this id replaced the turns, so their quotes failed the evidence check. Import and read it again, under a
    // lock so that the two do not keep replacing each other.
    await withLock(run.store, `read ${digest(scope_id, plan.agent, session.id)}`, async () => {
      const again = await importSession(run.store, session, plan);
      await readTogether(run, scope_id, [again]);
      addLearnt(result.learnt, again.learnt);
      if (again.failure) Object.assign(result, { status: "failed", failure: again.failure });
    });
  }
}

/** Reads the unread sessions in one run. A duplicate that was still unread, as after a model outage, is reported as imported. */
async function readTogether(run: ModelRun, scope: string, imported: ImportedSession[]): Promise<void> {
  const stored = new Map<number, ImportedSession>();
  for (const session of imported.filter(({ failure, forgotten }) => !failure && !forgotten))
    for (const { key } of await listSessions(run.store, { scopes: [scope], sessionId: session.session_id }, EVERY_ROW))
      stored.set(key, session);
  const keys = [...stored.keys()];
  const { sessions, learnt, failure } = await readUnread(run, { keys });
  for (const key of sessions) Object.assign(stored.get(key) ?? {}, { status: "imported" });
  for (const { key } of failure ? await listUnread(run.store, { keys }) : []) {
    // Local extraction skipped this session in favour of the model, so a retry must extract it even if no model is configured.
    await markUnextracted(run.store, key);
    Object.assign(stored.get(key) ?? {}, { status: "failed", failure: failureOf(failure) });
  }
  addLearnt((imported[0] as ImportedSession).learnt, learnt);
}
