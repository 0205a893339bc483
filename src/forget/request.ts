import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../core/config/config.js";
import { addSeconds, now } from "../core/time.js";
import { pythonFiles } from "../sources/python/home.js";
import { type ErasureTarget, logErasure } from "../store/forget/erasure-log.js";
import { listRecordIds } from "../store/records/records.js";
import { runAndRollBack, type Store } from "../store/store.js";
import { STORE_FILE } from "../store/transfer/backups.js";
import { finishForgetting, forgetRows, type StartedForgetting, type Swept } from "./forget.js";
import type { Marks } from "./marks.js";
import { findRowsWithText } from "./suspects.js";

/** How much earlier than its commit a record's update time may be. */
const COMMIT_DELAY_SECONDS = 5;

/** Builds the tombstones for what is to be forgotten. `others` are the ids of the records that may contain its words. */
export type Mark = (store: Store, others: string[]) => Promise<Marks>;

export interface ForgetRequest {
  target: ErasureTarget;
  userId?: string;
  mark: Mark;
  /** Adds more tombstones in the same transaction, such as the notices for a team. */
  alsoMark?(store: Store, marks: Marks): Promise<Marks>;
  dryRun: boolean;
}

/** Finds the rows without a lock, removes and logs them in one transaction, and then sweeps files and backups. */
export async function runForgetting(
  store: Store,
  config: Config,
  { target, userId, mark, alsoMark, dryRun }: ForgetRequest,
): Promise<StartedForgetting & { erasure_id: string | null; swept: Swept }> {
  const updatedSince = addSeconds(now(), -COMMIT_DELAY_SECONDS);
  const suspects = await findRowsWithText(store, await mark(store, []));
  const markAgain = async (writing: Store): Promise<Marks> => {
    // Include records written since the search, so that one which another scope has just learnt can be spared too.
    const others = [...suspects.records, ...(await listRecordIds(writing, { updatedSince, status: "all", everyone: true }))];
    const marks = await mark(writing, others);
    return alsoMark ? alsoMark(writing, marks) : marks;
  };
  const removeRows = (writing: Store): Promise<StartedForgetting> => forgetRows(writing, markAgain, suspects);
  if (dryRun)
    return { ...(await runAndRollBack(store, removeRows)), erasure_id: null, swept: { files: 0, backups: 0, notes: [] } };
  const begun = await store.transaction(async (writing) => {
    const removed = await removeRows(writing);
    return { ...removed, erasure_id: await logErasure(writing, target, removed.purged.deleted, userId) };
  });
  return { ...begun, swept: await finishForgetting(store, config, begun) };
}

/**
 * Warnings about where forgotten text may remain: Python Lerim's files, the database's own files and logs, and a SQLite store
 * left in the home from before the switch to PostgreSQL.
 */
export function placesOutOfReach({ traits }: Store, { dataDir }: Config): string[] {
  const file = join(dataDir, STORE_FILE);
  const remedy = "To forget it there too, run this again without LERIM_DATABASE_URL.";
  return [
    ...pythonFiles(dataDir).map((path) => `Python Lerim's ${path} is never changed, and may hold the text.`),
    ...(traits.lingers ? [traits.lingers] : []),
    ...(!traits.isLocal && existsSync(file)
      ? [`This home's own store, ${file}, was not changed and may hold the text. ${remedy}`]
      : []),
  ];
}
