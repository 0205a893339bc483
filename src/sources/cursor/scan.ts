import { basename, dirname, join } from "node:path";
import type { Warning } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { asObject, asText } from "../../core/json.js";
import { append, attempt, type FoundFile, fileName, findFiles, latest, optionalJson } from "../files.js";
import type { Listing, SessionRef } from "../source.js";
import type { Chat } from "./chat.js";
import { listCliStore } from "./cli-store.js";
import { listComposers } from "./editor.js";
import { linkSubagents, transcriptChat } from "./transcripts.js";
import { keysOf, slugOf } from "./worked-in.js";
import { listWorkspace, splitHost, workspaceFolder } from "./workspace.js";

export interface CursorRef extends SessionRef {
  chat: Chat;
  subagents: Chat[];
  /** As `windowFolder` gives it. */
  cwd: string | null;
}

const FULLEST_FIRST = ["composer", "tab", "cli", "transcript"];
const STORE_FOLDERS =
  /^(?:\.?cursor|User|globalStorage|workspaceStorage|projects|agent-transcripts|subagents|chats|acp-sessions)$/i;
const LIST_FOLDERS = /^(?:workspaceStorage|projects|agent-transcripts|chats|acp-sessions)$/;
const STORE_FILES = /^(?:state\.vscdb|store\.db|workspace\.json|\.workspace-trusted)$|\.(?:jsonl|txt|vscdb)$/;

export function scanCursor(roots: string[]): Listing<CursorRef> {
  const warnings: Warning[] = [];
  const { chats, folders, windows } = survey(roots, warnings);
  const copies = new Map<string, Chat[]>();
  chats.sort(
    (a, b) => FULLEST_FIRST.indexOf(a.store) - FULLEST_FIRST.indexOf(b.store) || b.modifiedAt.localeCompare(a.modifiedAt),
  );
  for (const chat of chats) append(copies, chat.id, chat);

  const projects = new Map<string | undefined, Chat[]>();
  for (const chat of chats) if (chat.store === "transcript" && !chat.parent) append(projects, chat.folderKey, chat);
  for (const siblings of projects.values()) {
    const editorKnowsAll = siblings.every(({ id }) => copies.get(id)?.[0]?.store === "composer");
    if (siblings.length > 1 && !editorKnowsAll) linkSubagents(siblings, warnings);
  }

  const children = new Map<string, string[]>();
  for (const { id, parent, children: listed = [] } of chats) {
    if (parent) append(children, parent, id);
    for (const child of listed) append(children, id, child);
  }
  const delegated = new Set([
    ...[...children.values()].flat(),
    ...chats.filter(({ isSubagent }) => isSubagent).map(({ id }) => id),
  ]);
  const folderOf = folderFinder(folders, chats);
  const refs = [...copies].flatMap(([id, all]) => {
    const [chat] = all;
    if (!chat || delegated.has(id)) return [];
    const family = new Set([id]);
    for (const member of family) for (const child of children.get(member) ?? []) family.add(child);
    const subagents = [...family].slice(1).flatMap((member) => copies.get(member)?.[0] ?? []);
    const clues = [chat.folderKey, windows.get(id), ...all.map(({ folderKey }) => folderKey)];
    const cwd = all.find(({ folder }) => folder)?.folder ?? clues.map(folderOf).find(Boolean) ?? null;
    const fingerprint = digest(cwd ?? "", ...[chat, ...subagents].map(({ stamp }) => stamp));
    return { id, path: chat.path, fingerprint, modifiedAt: latest([chat, ...subagents]), chat, subagents, cwd };
  });
  return { refs, warnings };
}

/**
 * Finds every chat under the roots, the project folder for each storage folder name, and the window that each composer was open
 * in.
 */
function survey(roots: string[], warnings: Warning[]) {
  const chats: Chat[][] = [];
  const folders = new Map<string, string | undefined>();
  const windows = new Map<string, string>();
  for (const file of storeFiles(roots, warnings)) {
    const { path } = file;
    const name = fileName(path);
    const folder = dirname(path);
    attempt(path, warnings, () => {
      if (name === "workspace.json") folders.set(basename(folder), workspaceFolder(path, warnings));
      else if (name === ".workspace-trusted")
        folders.set(basename(folder), asText(asObject(optionalJson(path, [])).workspacePath));
      else if (name === "store.db") chats.push(listCliStore(file, warnings));
      else if (name.endsWith(".vscdb")) {
        const { tabs, composers } = listWorkspace(file);
        chats.push(tabs, basename(dirname(folder)) === "workspaceStorage" ? [] : listComposers(file, warnings));
        for (const id of composers) windows.set(id, basename(folder));
      } else if (
        /[\\/]agent-transcripts[\\/]/.test(path) ||
        roots.includes(name.endsWith(".txt") ? path : folder) ||
        roots.includes(path)
      ) {
        if (file.size > 0) chats.push([transcriptChat(file)]);
      }
    });
  }
  return { chats: chats.flat(), folders, windows };
}

function storeFiles(roots: string[], warnings: Warning[]): FoundFile[] {
  // The global database does not always name a chat's folder; the windows' databases beside it do.
  const globals = roots.flatMap((root) => [root, dirname(root)]).filter((folder) => basename(folder) === "globalStorage");
  return findFiles([...roots, ...globals.map((folder) => join(folder, "..", "workspaceStorage"))], {
    wanted: (name) => STORE_FILES.test(name),
    enter: (name, parent) =>
      roots.includes(parent) ||
      STORE_FOLDERS.test(name) ||
      LIST_FOLDERS.test(basename(parent)) ||
      basename(dirname(parent)) === "chats",
    warnings,
  });
}

/** Returns a lookup from a slug or hash to a project folder, by encoding the known folders. An ambiguous slug finds nothing. */
function folderFinder(named: Map<string, string | undefined>, chats: Chat[]): (key: string | undefined) => string | undefined {
  const encoded = new Map<string, string[]>();
  for (const folder of new Set([...named.values(), ...chats.map(({ folder }) => folder)])) {
    if (!folder) continue;
    for (const key of keysOf(splitHost(folder).cwd)) append(encoded, key, folder);
  }
  return (key = "") => {
    const matches = encoded.get(slugOf(key));
    return named.get(key) ?? (key && matches?.length === 1 ? matches[0] : undefined);
  };
}
