import { LerimError } from "../../core/errors.js";
import { now } from "../../core/time.js";
import { listPages, listReadings, markUnread, type Reading, removePages, saveReading } from "../../store/readings.js";
import { type UndoneSet, undoChangeSet } from "../../store/records/change-sets.js";
import type { Store } from "../../store/store.js";
import { spansOf } from "./by-agent.js";

/** Undoes all of a reading's changes and marks its pages unread. They do not become due for automatic reading. */
export function undoReading(given: Store, id: string): Promise<UndoneSet & { reading: Reading }> {
  return given.transaction(async (store) => {
    const [found] = await listReadings(store, { id }, 1);
    if (!found) throw new LerimError("not_found", `There is no reading ${id}. See: lerim learn status`);
    if (found.undone_at) throw new LerimError("wrong_state", `${id} has been undone already. See: lerim learn status`);
    const undone = await undoChangeSet(store, id);
    const pages = await listPages(store, found.scope_id, id);
    for (const { session_key, from } of pages.flatMap(spansOf)) await markUnread(store, session_key, from);
    await removePages(
      store,
      pages.map(({ page_id }) => page_id),
    );
    const reading = { ...found, undone_at: now() };
    await saveReading(store, reading);
    return { ...undone, reading };
  });
}
