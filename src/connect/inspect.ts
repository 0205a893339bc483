import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LerimError } from "../core/errors.js";
import type { Client } from "./client.js";
import { isInstalled } from "./clients.js";
import { readConfig } from "./config-file.js";
import type { Piece, PieceKind } from "./piece.js";
import { hookPieces, type Setup, serverPieces } from "./pieces.js";

export interface PieceState {
  kind: PieceKind;
  path: string;
  exists: boolean;
  /** Lerim's entry, from any version, is in the file. */
  present: boolean;
  /** The entry equals what would be written now. */
  configured: boolean;
  /** The entry needs rewriting, but already starts this copy of Lerim with this home. */
  outdated: boolean;
  parse_error: string;
  /** It starts Python Lerim. */
  python: boolean;
  /** Programs that the entry starts and that no longer exist. */
  missing: string[];
  notes: string[];
}

export interface ClientReport {
  name: string;
  display_name: string;
  config_path: string;
  config_exists: boolean;
  detected: boolean;
  configured: boolean;
  parse_error: string;
  docs_url: string;
  notes: string[];
  files: PieceState[];
}

/** Reads a client's config, and writes nothing. */
export function inspectClient(client: Client, setup: Setup): ClientReport {
  const servers = serverPieces(client, setup).map(inspectPiece);
  const files = [...servers, ...hookPieces(client, setup).map(inspectPiece)];
  const shown = servers.find((state) => state.parse_error) ?? servers.find((state) => state.exists) ?? servers[0];
  const path = shown?.path ?? setup.configPath ?? client.places[0].files(setup.env)[0] ?? "";
  return {
    name: client.id,
    display_name: client.name,
    config_path: path,
    config_exists: existsSync(path),
    detected: isInstalled(client, setup.env) || existsSync(path),
    configured: servers.length > 0 && servers.every((state) => state.configured),
    parse_error: shown?.parse_error ?? "",
    docs_url: client.docs,
    notes: files.flatMap((state) => state.notes),
    files,
  };
}

export function inspectPiece(piece: Piece): PieceState {
  const { kind, file } = piece;
  const state: PieceState = {
    kind,
    path: file,
    exists: existsSync(file),
    present: false,
    configured: false,
    outdated: false,
    parse_error: "",
    python: false,
    missing: [],
    notes: [],
  };
  try {
    const text = readConfig(file) ?? "";
    state.present = piece.isPresent(text);
    const commands = state.present ? piece.commands(text) : [];
    state.python = commands.some((words) => words.includes("lerim.mcp_server"));
    const programs = new Set(commands.flatMap((words) => words.slice(0, 2)));
    state.missing = [...programs].filter((program) => isAbsolute(program) && !existsSync(program));
    state.notes = state.present ? piece.obstacles(text) : [];
    const current = piece.add(text);
    state.configured = current === text && state.present;
    // Outdated means that a rewrite keeps every existing command, as when a newer version only adds hooks.
    const isKept = (words: string[]): boolean => piece.commands(current).some((other) => isDeepStrictEqual(words, other));
    state.outdated = current !== text && state.present && commands.every(isKept);
  } catch (error) {
    if (!(error instanceof LerimError)) throw error;
    // `add` also throws for an entry that Lerim must not update, such as a remote server's. That is not a parse error.
    if (!state.present) state.parse_error = error.message;
  }
  return state;
}
