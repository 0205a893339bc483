import { constants, copyFileSync, existsSync, readFileSync } from "node:fs";
import { parse, patch } from "@decimalturn/toml-patch";
import type { Config } from "../core/config/config.js";
import { asObject, type JsonObject } from "../core/json.js";
import { writePrivate } from "./private-files.js";

/** A key in a table such as `roles.agent`, and its new value. `undefined` removes the key. */
export type Setting = [table: string, key: string, value: unknown];

const HEADER = "# Lerim settings. docs/configuration.md lists the keys.\n";

/**
 * Changes some keys and keeps the rest of the file as it is. A file that this program did not create is first backed up, once.
 */
export function editConfig({ file }: Config, settings: Setting[]): void {
  const before = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : HEADER;
  const tables: JsonObject = parse(before);
  for (const [name, key, value] of settings) {
    let table = tables;
    for (const part of name.split(".")) {
      if (value !== undefined) table[part] ??= {};
      table = asObject(table[part]);
    }
    if (value === undefined) delete table[key];
    else table[key] = value;
  }
  const backup = `${file}.before-lerim-js`;
  if (!before.startsWith(HEADER) && !existsSync(backup)) copyFileSync(file, backup, constants.COPYFILE_EXCL);
  writePrivate(file, patch(before, tables, { inlineTableStart: 3 }));
}
