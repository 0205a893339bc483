import { basename, dirname, join } from "node:path";
import { pathVariable } from "../../core/environment.js";
import type { Warning } from "../../core/errors.js";
import { asObject, asText } from "../../core/json.js";
import { subagentTurns } from "../conversation.js";
import {
  append,
  attempt,
  type FoundFile,
  fileName,
  findFiles,
  narrowed,
  optionalJson,
  readJson,
  unknownLayout,
} from "../files.js";
import { fileChunks, readJsonLines } from "../json-lines.js";
import { fileRef, type Listing, reading, type SessionRef, source } from "../source.js";
import { isGeminiHeader, parseChat } from "./chat.js";
import { geminiNotes } from "./notes.js";
import { registeredFolder } from "./project.js";

interface GeminiRef extends SessionRef {
  /** Resuming or compressing can continue a session in another file. Oldest first. */
  files: string[];
  subagents: string[];
}

const NOT_CHATS = /^(?:logs|projects|settings|checkpoint.*)\.json$/;

export const gemini = source<GeminiRef>({
  id: "gemini",
  name: "Gemini CLI",
  aliases: ["gemini-cli"],
  defaultRoots: (env) => [join(pathVariable(env, "GEMINI_CLI_HOME") ?? env.home, ".gemini", "tmp")],
  scan,
  notes: geminiNotes,
  read: (ref) =>
    reading(ref.path, (warnings) => {
      const session = parseChat(valuesOf(ref.files, warnings));
      if (!session) return null;
      const subagents = ref.subagents.flatMap((path) => {
        const subagent = attempt(path, warnings, () => parseChat(valuesOf([path], warnings)));
        return subagent ? subagentTurns(subagent.id, subagent.turns) : [];
      });
      return {
        ...session,
        id: ref.id,
        cwd: registeredFolder(ref.path, warnings) ?? session.cwd,
        turns: [...session.turns, ...subagents],
      };
    }),
  transcript: { recognises: (values) => values.some(isGeminiHeader), parse: parseChat },
});

function scan(roots: string[]): Listing<GeminiRef> {
  const warnings: Warning[] = [];
  const folders = narrowed(roots, "tmp", ".gemini/tmp");
  const files = findFiles(folders, {
    wanted: (name) => /\.jsonl?$/.test(name) && !NOT_CHATS.test(name),
    enter: (name, parent) => folders.includes(parent) || name === "chats" || basename(parent) === "chats",
    warnings,
  });
  const chats = new Map<string, FoundFile[]>();
  const subagents = new Map<string, FoundFile[]>();
  for (const file of files) {
    const folder = dirname(file.path);
    if (basename(dirname(folder)) === "chats") append(subagents, basename(folder), file);
    else {
      const id = attempt(file.path, warnings, () => sessionIdOf(file.path));
      if (id) append(chats, id, file);
      else if (basename(folder) === "chats" && file.size > 0)
        warnings.push(unknownLayout("Gemini CLI", file.path, "no sessionId"));
    }
  }
  const refs = [...chats].flatMap(([id, [first, ...later]]) => {
    if (!first) return [];
    const own = subagents.get(id) ?? [];
    const files = [first, ...later].map(({ path }) => path);
    return { ...fileRef(id, first, [...later, ...own]), files, subagents: own.map(({ path }) => path) };
  });
  return { refs, warnings };
}

/** A file's name has only the start of the id. The whole id is normally its first field. */
function sessionIdOf(path: string): string | undefined {
  const [head] = fileChunks(path, Buffer.allocUnsafe(1024));
  const id = /"sessionId"\s*:\s*"([^"\\]+)"/.exec(head?.toString() ?? "")?.[1];
  if (id || !head) return id;
  const [header] = valuesOf([path], []);
  return asText(asObject(header).sessionId);
}

function* valuesOf(paths: string[], warnings: Warning[]): Generator<unknown> {
  for (const path of paths) {
    if (fileName(path).endsWith(".jsonl")) yield* readJsonLines(path, { warnings });
    else yield paths.length > 1 ? optionalJson(path, warnings) : readJson(path);
  }
}
