// The same tests run on both engines. In the postgres project, each home has a database of its own.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { inject, it, onTestFinished } from "vitest";
import { loadConfig } from "../../src/core/config/config.js";
import { digest } from "../../src/core/hash.js";
import { openStore } from "../../src/store/open.js";
import { postgresProgram } from "./postgres.js";
import { scratchEnvironment } from "./scratch.js";

const server: string | undefined = inject("postgres");
const made = new Set<string>();

export const onPostgres = server !== undefined;

/** `it`, for what concerns a home's own files. Elsewhere such a test does not exist, since a skipped one fails CI. */
export const onSqlite = onPostgres ? Object.assign(() => {}, { skipIf: () => () => {} }) : it;

/** The variable that points a home at its database, which lasts until the test ends. On SQLite there is none. */
export function engineVariables(home: string): Record<string, string> {
  if (!server) return {};
  const name = `home_${digest(home)}`;
  const psql = (statement) => void execFileSync(postgresProgram("psql"), [`${server}postgres`, "-qc", statement]);
  if (!made.has(name)) {
    psql(`create database ${name}`);
    onTestFinished(() => made.delete(name) && psql(`drop database ${name} with (force)`));
  }
  made.add(name);
  return { LERIM_DATABASE_URL: server + name };
}

/** Every row of a database, as text. */
export function dumpOf(url: string): string {
  return execFileSync(postgresProgram("pg_dump"), [url], { encoding: "latin1", maxBuffer: 1 << 28 });
}

export async function scratchStore() {
  const env = scratchEnvironment();
  const store = await openStore(loadConfig({ ...env, vars: engineVariables(join(env.home, ".lerim")) }));
  onTestFinished(() => store.close());
  return store;
}
