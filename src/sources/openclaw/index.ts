import { basename, dirname, join } from "node:path";
import { pathVariable } from "../../core/environment.js";
import type { Warning } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { asObject, asText } from "../../core/json.js";
import type { Session } from "../../core/session.js";
import { subagentTurns } from "../conversation.js";
import { withDatabase } from "../database.js";
import { append, attempt, type FoundFile, fileName, findFiles, latest, narrowed, optionalJson } from "../files.js";
import { readJsonLines } from "../json-lines.js";
import { parseEntries } from "../pi/entries.js";
import { fileRef, type Listing, newestOfEach, reading, source } from "../source.js";
import { eventsOf, listWindows, type Window } from "./database.js";
import { gatewayPrompt } from "./prompt.js";

interface OpenClawRef extends Window {
  subagents: Window[];
}

const DATABASE = "openclaw-agent.sqlite";
const TRANSCRIPT = /\.jsonl(?:\.reset\.[\dTZ.-]+)?$/;

export const openclaw = source<OpenClawRef>({
  id: "openclaw",
  name: "OpenClaw",
  aliases: ["open-claw"],
  defaultRoots(env) {
    const state = pathVariable(env, "OPENCLAW_STATE_DIR") ?? join(pathVariable(env, "OPENCLAW_HOME") ?? env.home, ".openclaw");
    return [join(state, "agents")];
  },
  scan,
  read: (ref) =>
    reading(ref.path, (warnings) => {
      const session = readWindow(ref, warnings);
      if (!session) return null;
      const delegated = ref.subagents.flatMap((subagent) =>
        subagentTurns(subagent.id, attempt(subagent.path, warnings, () => readWindow(subagent, warnings))?.turns ?? []),
      );
      return { ...session, id: ref.id, turns: [...session.turns, ...delegated] };
    }),
});

function scan(roots: string[]): Listing<OpenClawRef> {
  const warnings: Warning[] = [];
  const files = findFiles(narrowed(roots, "agents"), {
    wanted: (name) => name === DATABASE || (TRANSCRIPT.test(name) && !/\.(?:checkpoint|trajectory)\./.test(name)),
    enter: (_, parent) => basename(parent) !== "agent",
    warnings,
  });
  const databases = files.filter(({ path }) => path.endsWith(DATABASE));
  const stored = newestOfEach(databases.flatMap((file) => attempt(file.path, warnings, () => listWindows(file, warnings)) ?? []));
  const migrated = new Set(stored.map(({ id }) => id));
  const filed = fileWindows(
    files.filter(({ path }) => !path.endsWith(DATABASE)),
    warnings,
  );
  const windows = [...stored, ...newestOfEach(filed).filter(({ id }) => !migrated.has(id))];

  // A routing key is reused after a reset, so a subagent belongs to the first session with that key that ended no earlier than
  // it.
  const isSubagent = ({ key }: Window) => key?.includes(":subagent:");
  const leads = windows.filter((window) => !isSubagent(window)).sort((a, b) => a.modifiedAt.localeCompare(b.modifiedAt));
  const subagents = new Map<Window | undefined, Window[]>();
  for (const subagent of windows.filter(isSubagent)) {
    const candidates = leads.filter(({ key }) => key && key === subagent.spawnedBy);
    append(subagents, candidates.find(({ modifiedAt }) => modifiedAt >= subagent.modifiedAt) ?? candidates.at(-1), subagent);
  }
  const refs = leads.map((lead) => {
    const own = subagents.get(lead) ?? [];
    const fingerprint = digest(...[lead, ...own].map((window) => window.fingerprint));
    return { ...lead, fingerprint, modifiedAt: latest([lead, ...own]), subagents: own };
  });
  return { refs, warnings };
}

function fileWindows(files: FoundFile[], warnings: Warning[]): Window[] {
  const routes = new Map<unknown, Pick<Window, "key" | "spawnedBy">>();
  for (const folder of new Set(files.map(({ path }) => dirname(path)))) {
    for (const [key, entry] of Object.entries(asObject(optionalJson(join(folder, "sessions.json"), warnings)))) {
      routes.set(asObject(entry).sessionId, { key, spawnedBy: asText(asObject(entry).spawnedBy) });
    }
  }
  return files.map((file) => {
    const id = fileName(file.path).replace(TRANSCRIPT, "");
    return { ...fileRef(id, file), ...routes.get(id) };
  });
}

function readWindow(window: Window, warnings: Warning[]): Session | null {
  if (!window.path.endsWith(DATABASE)) return parseEntries(readJsonLines(window.path, { warnings }), gatewayPrompt);
  return withDatabase(window.path, (database) => parseEntries(eventsOf(database, window, warnings), gatewayPrompt));
}
