import { basename, dirname, join } from "node:path";
import { applicationData, pathVariable } from "../../core/environment.js";
import type { Warning } from "../../core/errors.js";
import { asObject, asText, objectsIn } from "../../core/json.js";
import type { Session } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { sessionOf, subagentTurns } from "../conversation.js";
import { append, type FoundFile, fileName, findFiles, narrowed, optionalJson, readJson, unknownLayout } from "../files.js";
import { fileRef, type Listing, newestOfEach, reading, type SessionRef, source } from "../source.js";
import { isTask, messageTurns, taskTurns } from "./messages.js";

interface ClineRef extends SessionRef {
  subagents: string[];
}

const MESSAGES = ".messages.json";
const TASK = "api_conversation_history.json";

export const cline = source<ClineRef>({
  id: "cline",
  name: "Cline",
  aliases: ["cline-cli"],
  defaultRoots(env) {
    const sessions = pathVariable(env, "CLINE_SESSION_DATA_DIR");
    if (sessions) return [sessions];
    const home = pathVariable(env, "CLINE_DIR");
    const moved = pathVariable(env, "CLINE_DATA_DIR") ?? (home && join(home, "data"));
    const data = moved ?? join(env.home, ".cline", "data");
    const extension = join(applicationData(env), "Code", "User", "globalStorage", "saoudrizwan.claude-dev", "tasks");
    return [join(data, "sessions"), join(data, "tasks"), ...(moved ? [] : [extension])];
  },
  scan,
  read: (ref) => reading(ref.path, (warnings) => (fileName(ref.path).endsWith(TASK) ? readTask : readSession)(ref, warnings)),
  transcript: {
    recognises([document]) {
      const { version, agent, messages } = asObject(document);
      const isSession = version === 1 && Array.isArray(messages) && ["lead", "subagent", "teammate"].includes(String(agent));
      return isSession || isTask(document);
    },
    parse([document]) {
      if (isTask(document)) return sessionOf({ id: "", cwd: null, startedAt: null, turns: taskTurns(document) });
      const { sessionId, agent = "lead", messages } = asObject(document);
      const id = asText(sessionId) ?? "";
      const turns = messageTurns(messages);
      return sessionOf({ id, cwd: null, startedAt: null, turns: agent === "lead" ? turns : subagentTurns(id, turns) });
    },
  },
});

function scan(roots: string[]): Listing<ClineRef> {
  const warnings: Warning[] = [];
  const folders = narrowed(roots, "sessions", "tasks", "data/sessions", "data/tasks");
  const files = findFiles(folders, { wanted: (name) => name === TASK || name.endsWith(MESSAGES), warnings });
  const nameOf = (path: string) => (fileName(path).endsWith(TASK) ? basename(dirname(path)) : fileName(path, MESSAGES));
  const names = new Set(files.map(({ path }) => nameOf(path)));
  // A subagent's file is in its parent session's folder, or is named `<parent>__<agent>`.
  const subagents = new Map<string, FoundFile[]>();
  const leads = files.filter((file) => {
    const name = nameOf(file.path);
    const lead = [basename(dirname(file.path)), name.split("__")[0] ?? ""].find((other) => other !== name && names.has(other));
    if (lead) append(subagents, lead, file);
    return !lead;
  });
  const refs = leads.map((file) => {
    const own = subagents.get(nameOf(file.path)) ?? [];
    return { ...fileRef(nameOf(file.path), file, own), subagents: own.map(({ path }) => path) };
  });
  return { refs: newestOfEach(refs), warnings };
}

function readSession({ id, path, subagents }: ClineRef, warnings: Warning[]): Session | null {
  const { version = 1, sessionId, agent = "lead", messages } = asObject(readJson(path));
  if (version !== 1 || !Array.isArray(messages)) warnings.push(unknownLayout("Cline", path, "not version 1 of messages.json"));
  const { cwd, started_at, metadata } = asObject(optionalJson(`${path.slice(0, -MESSAGES.length)}.json`, warnings));
  const own = messageTurns(messages);
  const delegated = subagents.flatMap((file) =>
    subagentTurns(basename(file, MESSAGES), messageTurns(asObject(optionalJson(file, warnings)).messages)),
  );
  return sessionOf({
    id: asText(sessionId) ?? id,
    cwd: asText(cwd) ?? null,
    startedAt: parseTime(started_at),
    title: asText(asObject(metadata).title),
    forkedFrom: asText(asObject(asObject(metadata).fork).forkedFromSessionId),
    turns: [...(agent === "lead" ? own : subagentTurns(id, own)), ...delegated],
  });
}

function readTask({ id, path }: ClineRef, warnings: Warning[]): Session | null {
  const history = objectsIn(optionalJson(join(path, "..", "..", "..", "state", "taskHistory.json"), warnings));
  const cwd = asText(history.find((task) => task.id === id)?.cwdOnTaskInitialization) ?? null;
  // A task's id is the time when it began.
  return sessionOf({ id, cwd, startedAt: parseTime(id), turns: taskTurns(readJson(path)) });
}
