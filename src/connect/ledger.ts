import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Environment, lerimHome } from "../core/environment.js";
import { objectsIn, tryJson } from "../core/json.js";
import { readConfig, writeConfig } from "./config-file.js";
import type { PieceKind } from "./piece.js";

/**
 * A file that Lerim has written to. The ledger lets a later run find a file that was chosen by a flag or environment variable.
 */
export interface Written {
  client: string;
  kind: PieceKind;
  file: string;
  /** Lerim made the file, and so may delete it once it is empty again. */
  created: boolean;
}

export function readLedger(env: Environment): Written[] {
  const rows = objectsIn(tryJson(readConfig(ledgerPath(env)) ?? ""));
  return rows.filter((row) => typeof row.file === "string") as unknown as Written[];
}

export function recordWritten(env: Environment, written: Written): void {
  const rows = readLedger(env);
  const created = written.created || rows.some((row) => row.file === written.file && row.created);
  save(env, [...without(rows, written), { ...written, created }]);
}

export function recordRemoved(env: Environment, removed: Pick<Written, "kind" | "file">): void {
  const rows = readLedger(env);
  const rest = without(rows, removed);
  if (rest.length < rows.length) save(env, rest);
}

function without(rows: Written[], { kind, file }: Pick<Written, "kind" | "file">): Written[] {
  return rows.filter((row) => row.file !== file || row.kind !== kind);
}

function save(env: Environment, rows: Written[]): void {
  mkdirSync(lerimHome(env), { recursive: true, mode: 0o700 });
  writeConfig(ledgerPath(env), `${JSON.stringify(rows, null, 2)}\n`, { backup: false });
}

function ledgerPath(env: Environment): string {
  return join(lerimHome(env), "connections.json");
}
