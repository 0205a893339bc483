import { join, resolve } from "node:path";
import { type Environment, xdgData } from "../../core/environment.js";
import { source } from "../source.js";
import { isExport, parseExport } from "./export.js";
import { readStored, type StoreRef, scanStores } from "./store.js";

export const opencode = source<StoreRef>({
  id: "opencode",
  name: "OpenCode",
  aliases: ["open-code"],
  defaultRoots: (env) => dataRoots(env, "opencode", "OPENCODE_DB"),
  scan: (roots) => scanStores("OpenCode", "opencode", roots),
  read: readStored,
  cached: true,
  transcript: { recognises: ([document]) => isExport(document), parse: parseExport },
});

/** The client's data folder (the XDG path on every system), or the database that the variable names, relative to that folder. */
export function dataRoots(env: Environment, folder: string, variable: string): string[] {
  const data = join(xdgData(env), folder);
  const database = env.vars[variable];
  return [database && database !== ":memory:" ? resolve(data, database) : data];
}
