import { createTwoFilesPatch } from "diff";
import type { Environment } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import { redact } from "../core/redaction/redact.js";
import { awaitUnlocked, backupsOf, readConfig, writeConfig } from "./config-file.js";
import { readLedger, recordRemoved, recordWritten } from "./ledger.js";
import type { Piece, PieceKind } from "./piece.js";

export type Status =
  | "would_create"
  | "would_update"
  | "would_remove"
  | "installed"
  | "updated"
  | "removed"
  | "already_configured"
  | "not_configured"
  | "verification_failed";

export interface FileResult {
  kind: PieceKind;
  path: string;
  status: Status;
  backup_path: string | null;
  diff: string;
  notes: string[];
}

export interface WriteOptions {
  env: Environment;
  /** The client that the piece belongs to. */
  owner: string;
  dryRun: boolean;
  /** Write even where nothing differs. */
  force?: boolean;
}

export function addPiece(piece: Piece, options: WriteOptions): FileResult {
  const { env, owner, dryRun, force } = options;
  if (!dryRun) awaitUnlocked(piece.file);
  const before = readConfig(piece.file);
  const after = piece.add(before ?? "");
  const result = describe(piece, before, after, piece.obstacles(after));
  if (after === before && !force) return { ...result, status: "already_configured" };
  if (dryRun) return { ...result, status: before === null ? "would_create" : "would_update" };

  recordWritten(env, { client: owner, kind: piece.kind, file: piece.file, created: before === null });
  const backup = writeConfig(piece.file, after, { backup: true });
  const status = piece.isPresent(before ?? "") ? "updated" : "installed";
  return { ...result, backup_path: backup, status: isCurrent(piece) ? status : "verification_failed" };
}

export function removePiece(piece: Piece, options: WriteOptions): FileResult {
  const { env, dryRun } = options;
  if (!dryRun) awaitUnlocked(piece.file);
  const before = readConfig(piece.file);
  if (before === null || !piece.isPresent(before)) {
    if (!dryRun) recordRemoved(env, piece);
    return { ...describe(piece, before, before), status: "not_configured" };
  }
  const created = readLedger(env).some((row) => row.file === piece.file && row.created);
  const original = originalText(piece);
  const rest = piece.remove(before, original ?? (created ? "" : undefined));
  const isOurFile = created || ["plugin", "skill", "command"].includes(piece.kind);
  const after = rest === "" && original === undefined && isOurFile ? null : rest;
  if (dryRun) return { ...describe(piece, before, after), status: "would_remove" };

  const backup = writeConfig(piece.file, after, { backup: after !== null || before !== piece.add("") });
  recordRemoved(env, piece);
  return { ...describe(piece, before, after), backup_path: backup, status: "removed" };
}

/** Whether the file holds the piece just as it would be written now. */
function isCurrent(piece: Piece): boolean {
  const text = readConfig(piece.file);
  return text !== null && piece.add(text) === text;
}

/** The newest backup that lacks the piece. */
function originalText(piece: Piece): string | undefined {
  for (const backup of backupsOf(piece.file)) {
    try {
      const text = readConfig(backup) ?? "";
      if (!piece.isPresent(text)) return text;
    } catch (error) {
      if (!(error instanceof LerimError)) throw error;
    }
  }
  return undefined;
}

function describe(piece: Piece, before: string | null, after: string | null, notes: string[] = []): Omit<FileResult, "status"> {
  const label = (text: string | null): string => (text === null ? "/dev/null" : piece.file);
  const patch =
    before === after ? "" : createTwoFilesPatch(label(before), label(after), before ?? "", after ?? "", "", "", { context: 2 });
  // The diff's context lines may hold another server's API key.
  const diff = redact(patch.replace(/^(?:Index: .*\n)?=+\n/, "").replace(/\t?\r?\n/g, "\n"));
  return { kind: piece.kind, path: piece.file, backup_path: null, diff, notes };
}
