/// <reference path="./node-gyp-build.d.ts" />
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as Driver from "@photostructure/sqlite";
import loadNative from "node-gyp-build";

export type Database = Driver.DatabaseSyncInstance;
type Binding = Pick<typeof Driver, "DatabaseSync" | "backup">;

const PACKAGE = "@photostructure/sqlite";

let binding: Binding | undefined;

/** Opens a SQLite file. This is the only place that names the driver, whose native library loads on first use. */
export function openSqlite(path: string, options: { readOnly?: boolean; busyMilliseconds?: number } = {}): Database {
  const { DatabaseSync } = driver();
  return new DatabaseSync(path, { readOnly: options.readOnly ?? false, timeout: options.busyMilliseconds ?? 5000 });
}

/**
 * Overwrites `to` with `from` through SQLite's backup API, in one transaction, which connections to `to` see as a normal write.
 */
export async function copyDatabase(from: string, to: string): Promise<void> {
  const source = openSqlite(from);
  try {
    await driver().backup(source, to, { rate: 2 ** 30 });
  } finally {
    source.close();
  }
}

/** Loads the native library directly. The driver's JavaScript entry point is several times slower to load, and is not needed. */
function driver(): Binding {
  binding ??= loadNative(packageFolder()) as Binding;
  return binding;
}

/**
 * Searches `node_modules` by hand first, because `resolve` reads the package's `exports`, which adds a tenth to Node's start-up.
 */
function packageFolder(): string {
  const { resolve } = createRequire(import.meta.url);
  const nearest = resolve.paths(PACKAGE)?.find((folder) => existsSync(join(folder, PACKAGE, "package.json")));
  return nearest ? join(nearest, PACKAGE) : dirname(resolve(`${PACKAGE}/package.json`));
}
