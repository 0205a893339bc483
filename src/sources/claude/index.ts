import { dirname, join } from "node:path";
import { applicationData, pathVariable, xdgConfig } from "../../core/environment.js";
import type { Warning } from "../../core/errors.js";
import { asObject, asText } from "../../core/json.js";
import { Conversation, subagentTurns } from "../conversation.js";
import { append, attempt, type FoundFile, fileName, findFiles, narrowed, unknownLayout } from "../files.js";
import { GitTrail } from "../git-trail.js";
import { followLog, type ReaderKinds } from "../growing-log.js";
import { readJsonLines } from "../json-lines.js";
import { fileRef, type Listing, newestOfEach, reading, type SessionRef, source } from "../source.js";
import { claudeNotes } from "./notes.js";
import { InputQueue } from "./queue.js";
import { Rewinds } from "./rewinds.js";
import { ClaudeTranscript, isClaudeLine } from "./transcript.js";

interface ClaudeRef extends SessionRef {
  subagents: string[];
}

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const NOT_SESSIONS = new Set(["history.jsonl", "audit.jsonl"]);
const NO_SESSIONS_INSIDE = new Set(["tool-results", "model-calls", "memory", "outputs", "uploads"]);
// The client runs these for itself: to summarise, and to suggest the next prompt.
const HOUSEKEEPING_AGENT = /^agent-a(?:compact|prompt_suggestion)/;
const READER: ReaderKinds<ClaudeTranscript> = [ClaudeTranscript, Conversation, InputQueue, Rewinds, GitTrail];

export const claude = source<ClaudeRef>({
  id: "claude",
  name: "Claude Code",
  aliases: ["claude-code"],
  defaultRoots(env) {
    const home = pathVariable(env, "CLAUDE_CONFIG_DIR");
    if (home) return [join(home, "projects")];
    return [
      join(env.home, ".claude", "projects"),
      join(xdgConfig(env), "claude", "projects"),
      join(applicationData(env), "Claude", "local-agent-mode-sessions"),
    ];
  },
  scan,
  notes: claudeNotes,
  read: (ref, bookmarks) =>
    reading(ref.path, (warnings) => {
      const transcript = followLog(ref.path, READER, warnings, bookmarks);
      if (transcript.foreign) warnings.push(unknownLayout("Claude Code", ref.path, "no line is a known entry"));
      for (const path of ref.subagents) {
        const turns = attempt(path, warnings, () => followLog(path, READER, warnings, bookmarks).turns()) ?? [];
        transcript.adopt(subagentTurns(fileName(path, ".jsonl").replace(/^agent-/, ""), turns));
      }
      return transcript.session(UUID.test(ref.id) ? ref.id : (transcript.id ?? ref.id));
    }),
  transcript: {
    recognises: (values) => values.some(isClaudeLine),
    parse(values) {
      const transcript = new ClaudeTranscript();
      for (const value of values) transcript.add(value);
      return transcript.session(transcript.id ?? "");
    },
  },
});

function scan(roots: string[]): Listing<ClaudeRef> {
  const warnings: Warning[] = [];
  const subagentFolders = roots
    .filter((root) => fileName(root).endsWith(".jsonl"))
    .map((file) => file.slice(0, -".jsonl".length));
  const files = findFiles([...narrowed(roots, "projects"), ...subagentFolders], {
    wanted: (name) => name.endsWith(".jsonl") && !NOT_SESSIONS.has(name) && !HOUSEKEEPING_AGENT.test(name),
    enter: (name) => !NO_SESSIONS_INSIDE.has(name),
    warnings,
  });
  const sessions: FoundFile[] = [];
  const subagents = new Map<string | undefined, FoundFile[]>();
  for (const file of files) {
    if (fileName(file.path).startsWith("agent-")) append(subagents, parentOf(file.path, warnings), file);
    else if (!parentFolder(file.path)) sessions.push(file);
  }
  const refs = sessions.map((file) => {
    const id = fileName(file.path, ".jsonl");
    const own = subagents.get(id) ?? [];
    return { ...fileRef(id, file, own), subagents: own.map(({ path }) => path) };
  });
  return { refs: newestOfEach(refs), warnings };
}

/**
 * A subagent's parent session. Older versions keep both files in one folder, so the id is read from the subagent's first line.
 */
function parentOf(path: string, warnings: Warning[]): string | undefined {
  return (
    parentFolder(path) ??
    attempt(path, warnings, () => {
      for (const line of readJsonLines(path, { warnings: [] })) return asText(asObject(line).sessionId);
      return undefined;
    })
  );
}

function parentFolder(path: string): string | undefined {
  if (!path.includes("subagents")) return undefined;
  const folders = dirname(path).split(/[\\/]/).slice(-4);
  return folders[folders.lastIndexOf("subagents") - 1];
}
