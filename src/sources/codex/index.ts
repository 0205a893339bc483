import { dirname, join } from "node:path";
import { pathVariable } from "../../core/environment.js";
import type { Warning } from "../../core/errors.js";
import { asObject, asText } from "../../core/json.js";
import { subagentTurns } from "../conversation.js";
import { append, attempt, type FoundFile, fileName, findFiles, narrowed, statOf, unknownLayout } from "../files.js";
import { readJsonLines } from "../json-lines.js";
import { fileRef, type Listing, newestOfEach, reading, type SessionRef, source } from "../source.js";
import { type Header, headerOf, isCodexLine } from "./header.js";
import { firstLine } from "./lines.js";
import { codexNotes } from "./notes.js";
import { parseRollout, readRollout } from "./rollout.js";

interface CodexRef extends SessionRef {
  subagents: string[];
  title?: string;
}

interface Rollout {
  file: FoundFile;
  header: Header;
}

const NOT_ROLLOUTS = new Set(["history.jsonl", "session_index.jsonl"]);

export const codex = source<CodexRef>({
  id: "codex",
  name: "Codex CLI",
  aliases: ["codex-cli"],
  defaultRoots(env) {
    const home = pathVariable(env, "CODEX_HOME") ?? join(env.home, ".codex");
    return [join(home, "sessions"), join(home, "archived_sessions")];
  },
  scan,
  notes: codexNotes,
  read: (ref, bookmarks) =>
    reading(ref.path, (warnings) => {
      const session = readRollout(ref.path, warnings, bookmarks);
      if (!session) return null;
      const subagents = ref.subagents.flatMap((path) => {
        const subagent = attempt(path, warnings, () => readRollout(path, warnings, bookmarks));
        return subagent ? subagentTurns(subagent.id, subagent.turns, session.turns) : [];
      });
      return { ...session, id: ref.id, ...(ref.title && { title: ref.title }), turns: [...session.turns, ...subagents] };
    }),
  transcript: { recognises: (values) => values.some(isCodexLine), parse: parseRollout },
});

function scan(roots: string[]): Listing<CodexRef> {
  const warnings: Warning[] = [];
  const folders = narrowed(roots, "sessions", "archived_sessions");
  const files = findFiles(folders, { wanted: (name) => /\.jsonl(?:\.zst)?$/.test(name) && !NOT_ROLLOUTS.has(name), warnings });
  const paths = new Set(files.map(({ path }) => path));
  const rollouts = files
    .filter(({ path }) => !(fileName(path).endsWith(".zst") && paths.has(path.slice(0, -4))))
    .flatMap((file) => attempt(file.path, warnings, () => identify(file, warnings)) ?? []);

  const children = new Map<string | undefined, Rollout[]>();
  for (const rollout of rollouts) if (rollout.header.subagent) append(children, rollout.header.parent, rollout);
  const titles = threadNames(folders, warnings);
  const refs = rollouts
    .filter(({ header }) => !header.subagent)
    .map(({ file, header: { id } }) => {
      const family = new Set(children.get(id));
      for (const { header } of family) for (const child of children.get(header.id) ?? []) family.add(child);
      const subagents = [...family].map(({ file }) => file);
      return { ...fileRef(id, file, subagents), subagents: subagents.map(({ path }) => path), title: titles.get(id) };
    });
  return { refs: newestOfEach(refs), warnings };
}

function identify(file: FoundFile, warnings: Warning[]): Rollout | undefined {
  const line = firstLine(file.path);
  if (line === undefined) return undefined;
  const header = headerOf(line);
  if (header) return { file, header };
  // With its header damaged, a rollout still has its id in its name.
  const name = fileName(file.path).replace(/\.jsonl(?:\.zst)?$/, "");
  if (isCodexLine(line)) return { file, header: { id: name.startsWith("rollout-") ? name.slice(-36) : name, git: {} } };
  warnings.push(unknownLayout("Codex", file.path, "the first line is no session header"));
  return undefined;
}

function threadNames(folders: string[], warnings: Warning[]): Map<unknown, string | undefined> {
  const names = new Map<unknown, string | undefined>();
  for (const path of new Set(folders.map((folder) => join(dirname(folder), "session_index.jsonl")))) {
    if (!statOf(path)) continue;
    const entries = attempt(path, warnings, () => [...readJsonLines(path, { warnings: [] })]) ?? [];
    for (const { id, thread_name } of entries.map(asObject)) names.set(id, asText(thread_name));
  }
  return names;
}
