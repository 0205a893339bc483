import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Driver from "@photostructure/sqlite";

export type Database = Driver.DatabaseSyncInstance;
type Binding = Pick<typeof Driver, "DatabaseSync" | "backup">;

const DRIVER = "@photostructure/sqlite";
let binding: Binding | undefined;

/** Opens a SQLite file. This is the only place that names the driver, whose native library loads on first use. */
export function openSqlite(path: string, options: { readOnly?: boolean; busyMilliseconds?: number } = {}): Database {
  const { DatabaseSync } = driver();
  return new DatabaseSync(path, { readOnly: options.readOnly ?? false, timeout: options.busyMilliseconds ?? 5000 });
}

/** Writes one database over another in one transaction, which the other's open connections see like any write. */
export async function copyDatabase(from: string, to: string): Promise<void> {
  const source = openSqlite(from);
  try {
    await driver().backup(source, to, { rate: 2 ** 30 });
  } finally {
    source.close();
  }
}

function driver(): Binding {
  const require = createRequire(import.meta.url);
  binding ??= prebuilt(require) ?? (require(DRIVER) as Binding);
  return binding;
}

/**
 * The package's own loader takes ten times as long as the library that it finds, and adds nothing to the two things used here.
 * It is left with what is unusual: a build from source, or a package manager that has no such folders.
 */
function prebuilt(require: NodeJS.Require): Binding | undefined {
  const libc = process.env.LIBC || (existsSync("/etc/alpine-release") ? "musl" : "glibc");
  const folder = require.resolve.paths(DRIVER)?.find((modules) => existsSync(join(modules, DRIVER)));
  const file = `prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.${libc}.node`;
  try {
    return folder && !existsSync(join(folder, DRIVER, "build")) ? require(join(folder, DRIVER, file)) : undefined;
  } catch {
    return undefined;
  }
}
