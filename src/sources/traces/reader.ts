import type { Warning } from "../../core/errors.js";
import { withoutInjected } from "../../core/redaction/sanitise.js";
import type { Speaker, Turn, TurnMetadata } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import { ownWords } from "../../text/pasted.js";
import { splitLeadingBlocks } from "../injected-text.js";
import { excerpt } from "../tool-turns.js";
import { outsiderRole, type RoleMap, roleName, speakerOf } from "./roles.js";

const TOOL_HEAD = 1500;
const TOOL_TAIL = 500;
/**
 * The limit for a system prompt is high, since a support agent's prompt holds the policy that its statements are checked against.
 */
const SYSTEM_HEAD = 32_000;
const WARNINGS_OF_A_KIND = 5;

export interface Speech {
  role: string;
  text: string;
  at?: string | null;
  /** The speaker, if the shape can tell it better than the role's name does. The role map overrides it. */
  speaker?: Speaker;
  metadata?: TurnMetadata;
}

/** The role mapping, time parsing and warnings that every shape uses while one trace is read. */
export interface TraceContext {
  roleMap: RoleMap;
  /** A plain `user` is a customer, so users with different ids are split into separate conversations. */
  facesCustomers: boolean;
  /** The turn for something said, or none if it has no text. */
  say(speech: Speech): Turn[];
  /** The time in UTC. One that cannot be read is null, and earns a warning. */
  time(value: unknown): string | null;
  /** Only the first few of each code are kept. */
  warn(code: Warning["code"], message: string): void;
}

export function createReader(roleMap: RoleMap, warnings: Warning[], facesCustomers = false): TraceContext {
  const warned = new Map<Warning["code"], Set<string>>();
  const warn = (code: Warning["code"], message: string): void => {
    const messages = warned.get(code) ?? new Set();
    if (messages.size > WARNINGS_OF_A_KIND || messages.has(message)) return;
    warned.set(code, messages.add(message));
    warnings.push({
      code,
      message: messages.size > WARNINGS_OF_A_KIND ? `${message} Any more like it are not listed.` : message,
    });
  };

  return {
    roleMap,
    facesCustomers,
    warn,
    say({ role, text, at = null, speaker: known, metadata }) {
      if (text.trim() === "") return [];
      const name = roleName(excerpt(role, 80, 0)) || "assistant";
      const mapped = roleMap.get(name);
      const speaker = mapped ? speakerOf(mapped) : (known ?? speakerOf(name));
      if (!speaker)
        warn("unknown_role", `The role "${name}" was read as the agent. If it is a person, pass --role-map ${name}=user`);
      if (speaker === "user" && text.includes("\ufffd"))
        warn("unreadable", "Some characters were lost before the trace was saved.");
      const actor = speaker === "user" ? personRole(name, mapped) : name;
      const fields = { ...metadata, ...(actor !== name && { source_role: name }) };
      const turn: Turn = { speaker: speaker ?? "assistant", actor, text: bounded(text.trim(), speaker), at };
      if (speaker === "user" && hidesPluginText(turn.text)) fields.unvouched = true;
      if (mapped) delete fields.person;
      return [Object.keys(fields).length > 0 ? { ...turn, metadata: fields } : turn];
    },
    time(value) {
      const time = parseTime(value);
      if (time === null && typeof value === "string" && value.trim() !== "") {
        const shown = excerpt(value.trim(), 40, 0);
        warn(
          "ambiguous_time",
          `The time "${shown}" is ambiguous or incomplete, and was left out. Write it as 2026-03-04T10:00:00Z.`,
        );
      }
      return time;
    },
  };
}

/** Whether a prompt starts with plugin text that could pass for the person's. A trace's turn is stored whole, not split. */
function hidesPluginText(text: string): boolean {
  const { injected, inDoubt } = splitLeadingBlocks(text);
  return inDoubt || (injected !== "" && ownWords(injected).trim() !== "");
}

function personRole(name: string, mapped: string | undefined): string {
  if (mapped) return mapped === "user" ? name : (outsiderRole(mapped) ?? mapped);
  return outsiderRole(name) ?? name;
}

function bounded(text: string, speaker: Speaker | undefined): string {
  if (speaker === "tool") return excerpt(text, TOOL_HEAD, TOOL_TAIL);
  // Remove Lerim's injected blocks before truncating: without its closing tag, a block would no longer be recognised.
  return speaker === "system" && text.length > SYSTEM_HEAD ? excerpt(withoutInjected(text), SYSTEM_HEAD, 0) : text;
}
