import { asObject, asText, isObject, type JsonObject } from "../../../core/json.js";
import type { Session, Speaker, Turn } from "../../../core/session.js";
import { readJsonLines } from "../../json-lines.js";
import { turnsOf } from "../messages/message.js";
import type { TraceContext } from "../reader.js";
import type { Conversation, JsonShape } from "../shape.js";

const SCHEMA = "lerim-trace-v1";
const SPEAKERS: Speaker[] = ["user", "assistant", "tool", "system"];

/** Lerim's own copy of a session: a header line, then a line for each turn. It reads back unchanged. */
export const normalised: JsonShape = {
  id: "lerim",
  recognises: ([first]) => asObject(first).schema === SCHEMA,
  read(values, reader) {
    const conversations: Conversation[] = [];
    for (const value of values) {
      const line = asObject(value);
      if (line.schema === SCHEMA) conversations.push(fromHeader(line, reader));
      else conversations.at(-1)?.turns.push(...fromLine(line, reader));
    }
    return conversations;
  },
};

export function isNormalisedFile(path: string): boolean {
  const [first] = readJsonLines(path, { warnings: [] });
  return asObject(first).schema === SCHEMA;
}

export function normalisedText({ id, cwd, startedAt, title, git, forkedFrom, metadata, turns }: Session): string {
  const header = {
    role: "meta",
    schema: SCHEMA,
    session_id: id,
    cwd,
    started_at: startedAt,
    title,
    git,
    forked_from: forkedFrom,
    metadata,
  };
  return [header, ...turns.map(toLine)].map((line) => `${JSON.stringify(line)}\n`).join("");
}

export function toLine({ speaker, actor, text, at, key, rewound, metadata }: Turn): JsonObject {
  return { role: speaker, actor, content: text, timestamp: at, key, rewound, metadata };
}

function fromHeader(line: JsonObject, reader: TraceContext): Conversation {
  const git = asObject(line.git);
  return {
    id: asText(line.session_id),
    cwd: asText(line.cwd),
    startedAt: reader.time(line.started_at),
    title: asText(line.title),
    git: line.git ? { root: asText(git.root), remote: asText(git.remote), branch: asText(git.branch) } : undefined,
    forkedFrom: asText(line.forked_from),
    metadata: asObject(line.metadata),
    turns: [],
  };
}

export function fromLine(line: JsonObject, reader: TraceContext): Turn[] {
  const speaker = SPEAKERS.find((name) => name === line.role);
  const actor = asText(line.actor);
  const text = asText(line.content);
  if (!speaker || !actor || !text || reader.roleMap.has(actor)) return turnsOf({ ...line, role: actor ?? line.role }, reader);
  const turn: Turn = { speaker, actor, text, at: reader.time(line.timestamp) };
  if (typeof line.key === "string") turn.key = line.key;
  if (typeof line.rewound === "boolean") turn.rewound = line.rewound;
  if (isObject(line.metadata)) turn.metadata = line.metadata;
  return [turn];
}
