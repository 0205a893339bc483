import { basename, dirname, join } from "node:path";
import type { Environment } from "../core/environment.js";
import type { Launcher } from "../runtime/launcher.js";
import type { Client, Place } from "./client.js";
import { mayBeOurs } from "./config-file.js";
import { hookEntries } from "./hooks/hook-entries.js";
import { PLUGIN_HEADING, pluginLaunch, pluginSource } from "./hooks/plugins.js";
import { hookTrust } from "./hooks/trust.js";
import { commandFiles, commandPiece } from "./learn-command.js";
import { readLedger } from "./ledger.js";
import { filePiece, type Piece, type PieceKind } from "./piece.js";
import { serverEntry } from "./server-entry.js";

export interface Setup {
  env: Environment;
  launcher: Launcher;
  /** The MCP config to use in place of those that would be found. */
  configPath?: string | undefined;
  /** Replace the whole entry, dropping any fields that the user added. */
  force?: boolean | undefined;
  /** Also include the files that the ledger says earlier runs wrote to. */
  everywhere?: boolean;
}

export function serverPieces(client: Client, setup: Setup): Piece[] {
  const { env, launcher, configPath, force } = setup;
  const found = configPath
    ? [namedPlace(client, configPath)]
    : client.places.flatMap((place) => place.files(env).map((file) => ({ file, place })));
  const earlier = writtenElsewhere(
    client,
    "mcp",
    setup,
    found.map(({ file }) => file),
  );
  return [...found, ...earlier.map((file) => namedPlace(client, file))]
    .filter(({ place }) => !place.manual)
    .map(({ file, place }) => serverEntry(file, place, launcher, force));
}

/** The hooks or the plugin, whichever the client takes. */
export function hookPieces(client: Client, setup: Setup): Piece[] {
  const { env, launcher } = setup;
  const { hooks, plugin } = client;
  const files = (kind: PieceKind, usual: string): string[] => [usual, ...writtenElsewhere(client, kind, setup, [usual])];
  if (hooks) return files("hooks", hooks.file(env)).map((file) => hookEntries(file, hooks, launcher, env));
  if (!plugin) return [];
  const source = pluginSource(plugin.body, client.id, launcher);
  return files("plugin", plugin.file(env)).map((file) => ({
    ...filePiece("plugin", file, source, (text) => text.startsWith(PLUGIN_HEADING)),
    commands: (text) => [pluginLaunch(text)],
  }));
}

export function trustPieces(client: Client, setup: Setup): Piece[] {
  const name = client.hooks?.trustFile;
  return name ? hookPieces(client, setup).map(({ file }) => hookTrust(join(dirname(file), name), file)) : [];
}

/**
 * The files of `/lerim-learn`. None if the user has their own command of that name, or removed Lerim's signature line from it.
 */
export function commandPieces(client: Client, setup: Omit<Setup, "launcher">): Piece[] {
  if (!client.learnCommand) return [];
  const files = commandFiles(client.learnCommand, setup.env);
  const pieces = files.map(([file, content]) => commandPiece(file, content));
  const isOurs = ({ file, isPresent }: Piece): boolean => mayBeOurs(file, isPresent);
  const earlier = writtenElsewhere(
    client,
    "command",
    setup,
    files.map(([file]) => file),
  ).map((file) => commandPiece(file, files.find(([usual]) => basename(usual) === basename(file))?.[1] ?? ""));
  return [...(pieces.slice(0, 1).every(isOurs) ? pieces : []), ...earlier].filter(isOurs);
}

function namedPlace({ places }: Client, named: string): { file: string; place: Place } {
  const place = places.find((each) => !each.named || each.named(named)) ?? places[0];
  return { file: place.named?.(named) ?? named, place };
}

function writtenElsewhere(client: Client, kind: PieceKind, setup: Omit<Setup, "launcher">, usual: string[]): string[] {
  if (!setup.everywhere || setup.configPath) return [];
  const rows = readLedger(setup.env).filter((row) => row.client === client.id && row.kind === kind);
  return rows.map(({ file }) => file).filter((file) => !usual.includes(file));
}
