import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../../test/support/scratch.js";
import { openSqlite } from "../runtime/sqlite.js";
import { rows, tablesOf, withDatabase } from "./database.js";

function notes() {
  const path = join(scratchFolder(), "my notes #1.db");
  const writer = openSqlite(path);
  writer.exec("CREATE TABLE notes (text); INSERT INTO notes VALUES ('a'), ('b')");
  writer.close();
  return path;
}

it("can neither write to a database nor create one", () => {
  expect(() => withDatabase(notes(), (database) => database.exec("DELETE FROM notes"))).toThrow(/readonly/);
  const missing = join(scratchFolder(), "missing.db");
  expect(() => withDatabase(missing, tablesOf)).toThrow(/unable to open/);
  expect(existsSync(missing)).toBe(false);
});

it("holds no lock after a reader fails in the middle of a query", () => {
  const path = notes();
  const failing = (database) => {
    for (const { text } of rows(database, "SELECT text FROM notes")) throw new Error(`stopped at ${text}`);
  };
  expect(() => withDatabase(path, failing)).toThrow("stopped at a");
  const writer = openSqlite(path, { busyMilliseconds: 0 });
  writer.exec("DROP TABLE notes");
  writer.close();
  expect(withDatabase(path, tablesOf)).toEqual(new Set());
});

it.runIf(process.platform !== "win32")("leaves no file open", () => {
  const path = notes();
  const before = readdirSync("/dev/fd").length;
  for (let count = 0; count < 50; count++) expect(withDatabase(path, tablesOf)).toEqual(new Set(["notes"]));
  expect(readdirSync("/dev/fd").length).toBeLessThanOrEqual(before);
});
