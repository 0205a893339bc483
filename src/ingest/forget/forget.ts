import { rmSync } from "node:fs";
import type { Config } from "../../core/config.js";
import { messageOf } from "../../core/errors.js";
import { confinement, wholeStore } from "../../store/acting.js";
import { listBackups, UNFINISHED } from "../../store/backups.js";
import { withLock } from "../../store/locks.js";
import { openBackup } from "../../store/open.js";
import type { Store } from "../../store/store.js";
import { hasPendingTombstones, latestTombstone, listTombstones, markTombstones, saveTombstones } from "../../store/tombstones.js";
import type { Marks } from "./marks.js";
import { type Purged, purge } from "./purge.js";

export interface Swept {
  files: number;
  backups: number;
  /** Backups that could not be cleaned. */
  notes: string[];
}

/** Writes the tombstones and removes the rows, both or neither. */
export function forgetRows(store: Store, mark: (store: Store) => Promise<Marks>): Promise<Purged & Pick<Marks, "spared">> {
  return store.transaction(async (writing) => {
    const asked = await mark(writing);
    // A forgetting usually reaches copies of the text in other scopes too.
    const marks = confinement(writing) ? { ...asked, stones: asked.stones.map((stone) => ({ ...stone, spared: "*" })) } : asked;
    await saveTombstones(writing, marks.stones);
    return { ...(await purge(writing, marks)), spared: marks.spared };
  });
}

/** The rest of a forgetting: files, backups and the store's free space. If it is cut short, the next call starts over. */
export async function finishForgetting(given: Store, { dataDir }: Pick<Config, "dataDir">): Promise<Swept> {
  const store = wholeStore(given);
  const swept: Swept = { files: 0, backups: 0, notes: [] };
  if (!(await hasPendingTombstones(store))) return swept;
  const { sweepFiles } = await import("./sweep.js");
  return withLock(store, "backups", async () => {
    const latest = await latestTombstone(store);
    // A home's copies are written inside transactions. A shared database has none, and its writers need not wait.
    const sweep = (held: Store): Promise<number> => sweepFiles(held, dataDir);
    swept.files = await (store.deliveries ? sweep(store) : store.transaction(sweep));
    for (const folder of listBackups(dataDir)) {
      try {
        if (folder.endsWith(UNFINISHED)) rmSync(folder, { recursive: true });
        else await forgetInBackup(store, folder);
        swept.backups += 1;
      } catch (error) {
        swept.notes.push(`The backup ${folder} may still hold the text (${messageOf(error)}). Delete it.`);
      }
    }
    await store.compact();
    await markTombstones(store, "swept", latest);
    return swept;
  });
}

/** Has a backup forget all that the store has. */
export async function forgetInBackup(store: Store, folder: string): Promise<void> {
  const stones = await listTombstones(store);
  const backup = await openBackup(folder);
  try {
    await forgetRows(backup, async () => ({ stones }));
    await (await import("./sweep.js")).sweepFiles(backup, folder);
    await backup.compact();
  } finally {
    await backup.close();
  }
}
