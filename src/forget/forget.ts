import { rmSync } from "node:fs";
import type { Config } from "../core/config/config.js";
import { messageOf } from "../core/errors.js";
import { allowedScopes, unrestrictedStore } from "../store/acting.js";
import { copyErasures } from "../store/forget/erasure-log.js";
import { eraseInjected } from "../store/forget/injected-text.js";
import { NO_ROWS, type Rows } from "../store/forget/mentions.js";
import {
  listTombstones,
  markSwept,
  renewTombstone,
  saveTombstones,
  type UnsweptTombstone,
  unsweptTombstones,
} from "../store/forget/tombstones.js";
import { openBackup } from "../store/open.js";
import { withLock } from "../store/queue/locks.js";
import type { SessionHeader } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { listBackups, UNFINISHED } from "../store/transfer/backups.js";
import type { Marks } from "./marks.js";
import { type Purge, purge } from "./purge.js";
import { erasesText, findRowsWithText, reachOf } from "./suspects.js";

export interface Swept {
  files: number;
  backups: number;
  /** Backups that could not be cleaned. */
  notes: string[];
}

/**
 * A forgetting whose rows have been deleted. Its `marks` still have the plain phrases and row keys that tombstones lack, which
 * lets `finishForgetting` search less.
 */
export interface StartedForgetting extends Purge {
  marks: Marks;
  /** The keys of its stored tombstones. */
  keys: number[];
}

/**
 * Writes the tombstones and removes the rows in one transaction. That blocks other writers, so pass `suspects`, the rows found to
 * hold the text beforehand. Only those are then read, and `finishForgetting` looks for copies written since.
 */
export function forgetRows(store: Store, mark: (store: Store) => Promise<Marks>, suspects?: Rows): Promise<StartedForgetting> {
  return store.transaction(async (writing) => {
    const asked = await mark(writing);
    // Forgetting normally erases copies in other scopes too. For a caller limited to some scopes, it stays in the target's scope.
    const marks = allowedScopes(writing)
      ? { ...asked, tombstones: asked.tombstones.map((tombstone) => ({ ...tombstone, spared: "*" })) }
      : asked;
    const keys = await saveTombstones(writing, marks.tombstones, suspects ? "unchecked" : "pending");
    return { ...(await purge(writing, marks, suspects)), marks, keys };
  });
}

/**
 * Completes the forgetting `begun`, or else every unfinished one: purges late copies, then cleans files, backups and the store's
 * free pages. If it is interrupted, the next call starts over.
 */
export async function finishForgetting(
  given: Store,
  { dataDir }: Pick<Config, "dataDir">,
  begun?: StartedForgetting,
): Promise<Swept> {
  const store = unrestrictedStore(given);
  const swept: Swept = { files: 0, backups: 0, notes: [] };
  const own = new Set(begun?.keys);
  const unfinished = async (): Promise<UnsweptTombstone[]> =>
    (await unsweptTombstones(store)).filter(({ key }) => !begun || own.has(key));
  if ((await unfinished()).length === 0) return swept;
  const { sweepFiles } = await import("./sweep.js");
  return withLock(store, "backups", async () => {
    const tombstones = await unfinished();
    if (tombstones.length === 0) return swept;
    const marks = begun?.marks ?? { tombstones: tombstones.filter(({ unchecked }) => unchecked) };
    const late = await purgeLateCopies(store, marks, tombstones.find(({ kind }) => kind !== "notice")?.key ?? 0);
    const wholeScopes = tombstones.flatMap(({ kind, hash }) => (kind === "scope" ? hash : []));
    const among = begun
      ? { touched: { sessions: [...begun.touched, ...late.touched], scopes: wholeScopes, phrases: marks.phrases } }
      : { scopes: reachOf(tombstones) };
    // With a local store, copies in files are written inside transactions, so sweeping in one excludes their writers. A shared
    // database has no such files, so its writers need not be blocked.
    const sweep = (held: Store): Promise<number> => sweepFiles(held, dataDir, among);
    swept.files = await (store.traits.isLocal ? store.transaction(sweep) : sweep(store));
    for (const folder of listBackups(dataDir)) {
      try {
        if (folder.endsWith(UNFINISHED)) rmSync(folder, { recursive: true });
        else await forgetInBackup(store, folder);
        swept.backups += 1;
      } catch (error) {
        swept.notes.push(`The backup ${folder} may still hold the text (${messageOf(error)}). Delete it.`);
      }
    }
    // A hook may have read a record before it was deleted, and logged the injected text afterwards.
    if (begun) await eraseInjected(store, begun.drawnOn);
    await store.compact();
    await markSwept(store, [...tombstones.map(({ key }) => key), ...late.keys]);
    return swept;
  });
}

/**
 * Purges copies that were written after the search for suspects but before the tombstones were saved. A copy may itself be copied
 * meanwhile, so the search repeats until it changes nothing. `key` is the key of any one of the tombstones.
 */
async function purgeLateCopies(
  store: Store,
  { tombstones, phrases }: Marks,
  key: number,
): Promise<Pick<StartedForgetting, "touched" | "keys">> {
  const marks = { tombstones: tombstones.filter(erasesText), phrases, named: NO_ROWS };
  let touched: SessionHeader[] = [];
  let keys = [key];
  for (let again = true; again; ) {
    const suspects = await findRowsWithText(store, marks);
    if (suspects.sessions.length + suspects.records.length === 0) break;
    again = await store.transaction(async (writing) => {
      const { purged, touched: sessions } = await purge(writing, marks, suspects);
      if (sessions.length + purged.record_ids.length + purged.changed_record_ids.length === 0) return false;
      touched = touched.concat(sessions);
      // Renewing a tombstone makes a running extraction check its session again, so it cannot commit records from the copy.
      keys = await renewTombstone(writing, keys[0] ?? 0);
      return true;
    });
  }
  return { touched, keys };
}

/** Applies all of the store's tombstones to a backup. */
export async function forgetInBackup(store: Store, folder: string): Promise<void> {
  const tombstones = await listTombstones(store);
  const backup = await openBackup(folder);
  try {
    await forgetRows(backup, async () => ({ tombstones }));
    await copyErasures(store, backup);
    await (await import("./sweep.js")).sweepFiles(backup, folder);
    await backup.compact();
  } finally {
    await backup.close();
  }
}
