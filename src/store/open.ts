import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../core/config/config.js";
import { describeDatabase } from "../core/config/database-url.js";
import { LerimError } from "../core/errors.js";
import { openSqliteStore, type SqliteOptions } from "./sqlite/open.js";
import type { Store, TaskQueue } from "./store.js";
import { STORE_FILE } from "./transfer/backups.js";

/** The store's file, or a database's address without its credentials. */
export function storePath({ databaseUrl, dataDir }: Config): string {
  return databaseUrl ? describeDatabase(databaseUrl) : join(dataDir, STORE_FILE);
}

export function hasStore(config: Config): boolean {
  return config.databaseUrl !== undefined || existsSync(storePath(config));
}

export async function openStore(config: Config, options?: SqliteOptions): Promise<Store> {
  if (!config.databaseUrl) return openSqliteStore(storePath(config), options);
  return (await import("./postgres/open.js")).openPostgresStore(config.databaseUrl);
}

export async function openForWorker(config: Config): Promise<{ store: Store; deliveries: TaskQueue }> {
  const store = config.databaseUrl ? await openStore(config) : undefined;
  if (store?.deliveries) return { store, deliveries: store.deliveries };
  const remedy = "Set LERIM_DATABASE_URL. On one machine, lerim ingest and lerim serve do this work.";
  throw new LerimError("wrong_state", `Workers share a PostgreSQL database, and none is named. ${remedy}`);
}

export async function openBackup(folder: string, options?: Pick<SqliteOptions, "unmigrated">): Promise<Store> {
  const path = join(folder, STORE_FILE);
  if (existsSync(path)) return openSqliteStore(path, { ...options, isBackup: true });
  throw new LerimError("not_found", `${folder} holds no ${STORE_FILE}, so it is not a backup.`);
}
