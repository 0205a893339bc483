import { basename, dirname, join, resolve } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import type { Warning } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { asObject, asText, type JsonObject, objectsIn } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import type { Database } from "../../runtime/sqlite.js";
import { objectIn, rows, tablesOf, withDatabase } from "../database.js";
import { type FoundFile, optionalJson } from "../files.js";
import { bubbleTurns } from "./bubbles.js";
import type { Chat } from "./chat.js";

const TABS = "workbench.panel.aichat.view.aichat.chatdata";
const PANES = `SELECT CAST(value AS TEXT) value FROM ItemTable
  WHERE key >= 'workbench.panel.composerChatViewPane' AND key < 'workbench.panel.composerChatViewPanf'`;

/** A window's own database: the chat tabs of the first generation, and the ids of the composers opened there. */
export function listWorkspace(file: FoundFile): { tabs: Chat[]; composers: string[] } {
  return withDatabase(file.path, (database) => {
    if (!tablesOf(database).has("ItemTable")) return { tabs: [], composers: [] };
    const listed = objectsIn(item(database, "composer.composerData").allComposers).map(({ composerId }) => asText(composerId));
    const shown = [...rows(database, PANES)].flatMap(({ value }) =>
      Object.keys(objectIn(value)).map((key) => key.split(".").at(-1)),
    );
    const tabs = objectsIn(item(database, TABS).tabs).flatMap(({ tabId, chatTitle, lastSendTime, bubbles }): Chat[] => {
      const id = asText(tabId);
      if (!id || !objectsIn(bubbles).some(({ type, text }) => type === "user" && asText(text))) return [];
      const sent = parseTime(lastSendTime);
      const modifiedAt = sent ?? new Date(file.modified).toISOString();
      const stamp = digest(JSON.stringify(bubbles));
      const folderKey = basename(dirname(file.path));
      return [{ id, store: "tab", path: file.path, stamp, modifiedAt, startedAt: sent, title: asText(chatTitle), folderKey }];
    });
    return { tabs, composers: [...listed, ...shown].flatMap((id) => id ?? []) };
  });
}

export function tabTurns({ id, path }: Chat): Turn[] {
  const { tabs } = withDatabase(path, (database) => item(database, TABS));
  return bubbleTurns(objectsIn(objectsIn(tabs).find(({ tabId }) => tabId === id)?.bubbles));
}

/** The folder that a window had open; of a multi-root workspace, the first. */
export function workspaceFolder(path: string, warnings: Warning[]): string | undefined {
  const { folder, workspace } = asObject(optionalJson(path, warnings));
  const definition = localFolder(workspace);
  if (!definition) return windowFolder(folder);
  // A workspace file with comments does not parse as JSON. Its own folder is then used.
  const first = asText(objectsIn(asObject(optionalJson(definition, [])).folders)[0]?.path);
  return first ? resolve(dirname(definition), first) : join(definition, "..");
}

/** A window's folder. For an SSH, tunnel or container window it is `HOST|PATH`, since hosts may have the same path. */
export function windowFolder(uri: unknown): string | undefined {
  const { scheme, authority, path } = asObject(uri);
  const text = scheme === "vscode-remote" ? `${scheme}://${authority}${path}` : decodePercents(asText(uri) ?? "");
  const [, host, folder] = /^vscode-remote:\/\/([^/|]+)(\/.*)/.exec(text) ?? [];
  if (!host) return localFolder(uri);
  // No host for WSL: agents that run inside WSL record the bare path, and the two must match.
  return /^wsl\+/i.test(host) ? folder : `${host}|${folder}`;
}

export function splitHost(folder: string): { cwd: string; host?: string } {
  const [, host, cwd = folder] = /^([^/\\|]+)\|(.+)/.exec(folder) ?? [];
  return { cwd, host };
}

/** The path in a `file:` URI, given as text or as the editor's object, whichever system wrote it. */
function localFolder(uri: unknown): string | undefined {
  if (typeof uri !== "string") {
    const { scheme = "file", fsPath, path } = asObject(uri);
    return scheme === "file" ? (asText(fsPath) ?? asText(path)?.replace(/^\/(?=[a-z]:)/i, "")) : undefined;
  }
  if (!uri.startsWith("file://")) return undefined;
  const path = decodePercents(uri.slice("file://".length));
  if (/^\/[a-z]:/i.test(path)) return path.slice(1).replaceAll("/", "\\");
  return path.startsWith("/") ? path : `\\\\${path.replaceAll("/", "\\")}`;
}

/** Reads one key of `ItemTable`. The table also holds credentials, so it is never read whole. */
export function item(database: Database, key: string): JsonObject {
  return objectIn(asObject(database.prepare("SELECT CAST(value AS TEXT) value FROM ItemTable WHERE key = ?").get(key)).value);
}
