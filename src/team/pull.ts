import { findRecord } from "../store/records/records.js";
import { findScope } from "../store/scopes.js";
import type { Store } from "../store/store.js";
import { feedRecord } from "../store/team/feeds.js";
import { markShared, saveBase, saveProgress, sendAgain } from "../store/team/team.js";
import type { Pulled, TeamRecord } from "./format.js";
import { baseOf } from "./merge.js";
import { applyNotices } from "./notices.js";
import { findBase, type Shared, teamView } from "./outbox.js";
import { addRecord, archiveDeparted, arrivalIn, type ReceiveContext, updateRecord } from "./receive.js";

/** Stores a pulled page and its cursor in one transaction. Returns how many records were changed and forgotten. */
export function takePage(store: Store, shared: Shared, page: Pulled): Promise<{ received: number; forgotten: number }> {
  const { scope_id } = shared.scope;
  return store.transaction(async (writing) => {
    // The whole scope may have been forgotten while the page was on its way.
    if (!(await findScope(writing, scope_id))) return { received: 0, forgotten: 0 };
    if (page.restarted) await sendAgain(writing, scope_id);
    const forgotten = await applyNotices(writing, scope_id, page.notices, false);
    const arrival = await arrivalIn(writing, shared.scope);
    let received = 0;
    for (const record of page.records) received += Number(await takeRecord(arrival, shared, record));
    await archiveDeparted(arrival, page.left);
    await saveProgress(writing, scope_id, { epoch: page.cursor.epoch, pulled: page.cursor.seq, writable: Number(page.writable) });
    return { received, forgotten };
  });
}

async function takeRecord(arrival: ReceiveContext, shared: Shared, theirs: TeamRecord): Promise<boolean> {
  const { store, scope } = arrival;
  const id = theirs.record_id;
  const stored = await findRecord(store, id);
  // A record that is in another local scope moves here only if it was synced there too, which means that the team moved it.
  if (stored && stored.scope_id !== scope.scope_id && !(await findBase(store, stored.scope_id, id))) return false;
  if (!stored && !(await addRecord(arrival, theirs))) return false;
  const base = await findBase(store, scope.scope_id, id);
  const changed =
    !stored || (await updateRecord(arrival, stored, { ours: await teamView(store, shared, stored, base), theirs, base }));
  await markShared(store, scope.scope_id, id);
  await saveBase(store, scope.scope_id, id, JSON.stringify(baseOf(theirs)));
  // Put the record in our feed even if it did not change, so that the next push sends anything that only we have.
  if (!changed) await feedRecord(store, scope.scope_id, id);
  return changed;
}
