import { basename, dirname, join } from "node:path";
import type { Warning } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { asObject } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { sessionOf, subagentTurns } from "../conversation.js";
import { withDatabase } from "../database.js";
import {
  append,
  attempt,
  type FoundFile,
  fileName,
  findFiles,
  foldersIn,
  latest,
  narrowed,
  readJson,
  statOf,
  unknownLayout,
} from "../files.js";
import { fileRef, type Listing, type ParseResult, reading, type SessionRef } from "../source.js";
import { databaseMessages, listDatabase } from "./database.js";
import { exportedMessages, isExport } from "./export.js";
import { turnsOf } from "./messages.js";
import { describe, type StoredSession } from "./stored-session.js";
import { listTree, treeMessages } from "./tree.js";

export interface StoreRef extends SessionRef {
  stored: StoredSession;
  subagents: StoredSession[];
  forkedFrom?: string;
}

const NEWEST_FIRST = ["version-2", "version-1", "tree", "export"];

/** Lists the data folder of OpenCode, or of a client built on it. Migration leaves old copies, so the newest layout wins. */
export function scanStores(client: string, folder: string, roots: string[]): Listing<StoreRef> {
  const warnings: Warning[] = [];
  const found = narrowed(roots, folder, `.local/share/${folder}`).flatMap((root) => listRoot(client, root, warnings));
  found.sort(
    (a, b) => NEWEST_FIRST.indexOf(a.layout) - NEWEST_FIRST.indexOf(b.layout) || b.modifiedAt.localeCompare(a.modifiedAt),
  );
  const sessions = new Map<string | undefined, StoredSession>();
  const children = new Map<string | undefined, StoredSession[]>();
  const titled = new Map<string, string>();
  for (const session of found) {
    if (sessions.has(session.id)) continue;
    sessions.set(session.id, session);
    append(children, session.parent, session);
    titled.set(`${session.cwd}\0${session.title}`, session.id);
  }
  // A subagent whose parent has gone is listed by itself.
  const refs = [...sessions.values()]
    .filter(({ parent }) => !sessions.has(parent))
    .map((stored) => {
      const family = new Set([stored]);
      for (const { id } of family) for (const child of children.get(id) ?? []) family.add(child);
      const subagents = [...family].slice(1).sort((a, b) => (a.startedAt ?? "").localeCompare(b.startedAt ?? ""));
      const original = originalTitle(stored.title);
      return {
        id: stored.id,
        path: stored.path,
        fingerprint: digest(...[stored, ...subagents].map(({ layout, stamp }) => layout + stamp)),
        modifiedAt: latest([...family]),
        stored,
        subagents,
        forkedFrom: original && titled.get(`${stored.cwd}\0${original}`),
      };
    });
  return { refs, warnings };
}

export function readStored({ stored, subagents, forkedFrom }: StoreRef): ParseResult {
  return reading(stored.path, (warnings) => {
    const { id, cwd, startedAt, title, root, parent } = stored;
    const own = readTurns(stored, warnings);
    const delegated = subagents.flatMap((subagent) =>
      subagentTurns(subagent.id, attempt(subagent.path, warnings, () => readTurns(subagent, warnings)) ?? []),
    );
    const turns = [...(parent ? subagentTurns(id, own) : own), ...delegated];
    return sessionOf({ id, cwd: cwd ?? null, startedAt, title, git: { root }, forkedFrom, turns });
  });
}

function readTurns(stored: StoredSession, warnings: Warning[]): Turn[] {
  const { layout, path } = stored;
  if (layout === "tree") return turnsOf(treeMessages(stored, warnings), stored);
  if (layout === "export") return turnsOf(exportedMessages(readJson(path)), stored);
  return withDatabase(path, (database) => turnsOf(databaseMessages(database, stored), stored));
}

function listRoot(client: string, root: string, warnings: Warning[]): StoredSession[] {
  const isFile = statOf(root)?.isFile();
  const files = findFiles([root], {
    wanted: (name) => isFile || /\.db$|^ses_.*\.json$/.test(name),
    enter: () => false,
    warnings,
  });
  const list = (file: FoundFile) => (fileName(file.path).endsWith(".json") ? listExport : listDatabase)(client, file, warnings);
  const projects = foldersIn(join(root, "project"), warnings);
  const trees = [root, ...projects].map((folder) => join(folder, "storage"));
  if (basename(root) === "storage") trees.push(root);
  if (basename(root) === "session") trees.push(dirname(root));
  const sessions = [
    ...files.flatMap((file) => attempt(file.path, warnings, () => list(file)) ?? []),
    ...trees.flatMap((storage) => listTree(storage, warnings)),
  ];
  const [tree = root] = trees;
  const unrecognised = files.length + sessions.length > 0 ? [] : foldersIn(tree, warnings).map((folder) => basename(folder));
  if (unrecognised.length > 0 && !unrecognised.some((name) => /^(?:session|project)/.test(name))) {
    warnings.push(unknownLayout(client, tree, `folders: ${unrecognised.slice(0, 12).join(", ")}`));
  }
  return sessions;
}

function listExport(client: string, file: FoundFile, warnings: Warning[]): StoredSession[] {
  const document = readJson(file.path);
  if (!isExport(document)) {
    warnings.push(unknownLayout(client, file.path, "not an exported session"));
    return [];
  }
  const info = asObject(asObject(document).info);
  const { id, path, fingerprint, modifiedAt } = fileRef(String(info.id), file);
  return [{ ...describe(info), id, path, layout: "export", stamp: fingerprint, modifiedAt }];
}

/** A fork's only link to its parent is its title: "X" becomes "X (fork #1)", and that becomes "X (fork #2)". */
function originalTitle(title = ""): string | undefined {
  const match = / \(fork #(\d+)\)$/.exec(title);
  if (!match) return undefined;
  const base = title.slice(0, match.index);
  return match[1] === "1" ? base : `${base} (fork #${Number(match[1]) - 1})`;
}
