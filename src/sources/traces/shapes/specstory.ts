import type { Turn } from "../../../core/session.js";
import { toolCall, toolFailure } from "../../tool-turns.js";
import type { TraceContext } from "../reader.js";
import type { TextShape } from "../shape.js";

const HEADING = /^_\*\*(User|Agent|Assistant)( - sidechain)?(?: \((.{0,200})\))?\*\*_\s*$/;
const TIME = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]{0,10}(?:Z|[+-]\d\d:?\d\d)?/;
const SESSION = /^<!-- .{0,40}?Session ([\w-]{6,80})/;
const INJECTED =
  /^(?:<(?:local-command|command-|task-notification|system-reminder|bash-|environment_context|user_instructions|turn_aborted|teammate-message)|\[(?:Request interrupted|Image: source)|Caveat: The messages below|This session is being continued|Base directory for this skill|# AGENTS\.md instructions|Implement the following plan:|Stop hook feedback)/;
const BLOCKS = [
  { opens: /^<tool-use\b/, closes: /<\/tool-use>\s*$/, isTool: true },
  { opens: /^<think>/, closes: /<\/think>\s*$/, isTool: false },
  { opens: /^<details>/, closes: /<\/details>\s*$/, isTool: false },
  // Older exports have no tags, and a tool call runs to the next `---` rule or heading.
  { opens: /^(?:Tool use: \*\*|Read file: )/, closes: /^---$/, isTool: true },
];

interface Section {
  role: string;
  sidechain: boolean;
  at: string | null;
  lines: string[];
}

/** The Markdown that SpecStory saves under `.specstory/history`. */
export const specStory: TextShape = {
  id: "specstory",
  read(lines, reader) {
    const first = lines.findIndex((line) => HEADING.test(line));
    if (first < 0 || (first > 12 && !lines[0]?.includes("SpecStory"))) return [];
    const preamble = lines.slice(0, first);
    const turns: Turn[] = [];
    let afterCommand = false;
    let interrupted = false;
    for (const section of sectionsOf(lines, reader)) {
      const text = section.lines
        .join("\n")
        .trim()
        .replace(/(?:^|\n)---$/, "")
        .trim();
      if (section.role !== "User") turns.push(...agentTurns(section, reader));
      else {
        // The prompt that a slash command expands to follows it as a user message.
        const speaker = section.sidechain || afterCommand || INJECTED.test(text) ? "system" : "user";
        const metadata = interrupted && speaker === "user" ? { after_interrupt: true } : {};
        turns.push(...reader.say({ role: speaker, text, at: section.at, metadata }));
        const [, typed = ""] = /<command-args>([^<]*)<\/command-args>/.exec(text) ?? [];
        if (text.startsWith("<command-message>")) turns.push(...reader.say({ role: "user", text: typed, at: section.at }));
      }
      afterCommand = text.startsWith("<command-message>");
      interrupted = text.startsWith("[Request interrupted");
    }
    const id = preamble.map((line) => SESSION.exec(line)?.[1]).find(Boolean);
    return [{ id, startedAt: reader.time(TIME.exec(preamble.join("\n"))?.[0]), turns }];
  },
};

function sectionsOf(lines: string[], reader: TraceContext): Section[] {
  const sections: Section[] = [];
  const ends = toolEnds(lines);
  let toolEnd = -1;
  for (const [index, line] of lines.entries()) {
    // A tool's output may be another transcript, headings and all.
    if (index > toolEnd) toolEnd = ends.get(index) ?? -1;
    const [, role, sidechain, detail = ""] = (index > toolEnd && HEADING.exec(line)) || [];
    if (role) sections.push({ role, sidechain: Boolean(sidechain), at: reader.time(TIME.exec(detail)?.[0]), lines: [] });
    else sections.at(-1)?.lines.push(line);
  }
  return sections;
}

/**
 * Maps each tool call's first line to its last: the final closing tag before the next call, since output may contain that tag.
 */
function toolEnds(lines: string[]): Map<number, number> {
  const ends = new Map<number, number>();
  let [end, isRunOpen] = [-1, false];
  for (const [index, line] of [...lines.entries()].reverse()) {
    if (!isRunOpen && line.trimEnd().endsWith("</tool-use>")) [end, isRunOpen] = [index, true];
    if (!line.startsWith("<tool-use")) continue;
    if (end >= 0) ends.set(index, end);
    isRunOpen = false;
  }
  return ends;
}

function agentTurns({ lines, at, sidechain }: Section, reader: TraceContext): Turn[] {
  const turns: Turn[] = [];
  let block: (typeof BLOCKS)[number] | undefined;
  let held: string[] = [];
  const flush = (): void => {
    const text = held
      .join("\n")
      .trim()
      .replace(/^---(?:\n|$)/, "")
      .replace(/\n---$/, "");
    const origin = sidechain ? { role: "subagent", metadata: { subagent: "sidechain" } } : { role: "assistant" };
    if (!block) turns.push(...reader.say({ ...origin, speaker: "assistant", text, at }));
    else if (block.isTool) turns.push(...toolUseTurns(text, at, reader));
    held = [];
  };
  const ends = toolEnds(lines);
  let toolEnd = -1;
  for (const [index, line] of lines.entries()) {
    const opened = block ? undefined : BLOCKS.find(({ opens }) => opens.test(line));
    if (opened) flush();
    if (opened) toolEnd = ends.get(index) ?? -1;
    block ??= opened;
    held.push(line);
    if (index >= toolEnd && block?.closes.test(line)) {
      flush();
      block = undefined;
    }
  }
  flush();
  return turns;
}

function toolUseTurns(block: string, at: string | null, reader: TraceContext): Turn[] {
  const head = block.slice(0, 2000);
  const name = /data-tool-name="([^"]{1,80})"/.exec(head)?.[1] ?? /Tool use: \*\*([^*]{1,80})/.exec(head)?.[1] ?? "tool";
  const subject = /`([^`\n]{1,400})`/.exec(head)?.[1] ?? "";
  const added = block.split("\n").flatMap((line) => (/^\+(?!\+\+)/.test(line) ? [line.slice(1)] : []));
  const writes = /data-tool-type="write"/.test(head);
  const turns = [toolCall(name, writes ? { file_path: subject, content: added.join("\n") } : subject, at)];

  const refusal = /^The user doesn't want to proceed.{0,300}the user said:\n/m.exec(block);
  if (refusal && !/^(?:Read|Grep|Web)/.test(name) && /```\w*\n$/.test(head.slice(0, refusal.index))) {
    // The export does not say whether a call failed, so a command's output could imitate a refusal.
    const mayBeOutput = !writes && !/^(?:Edit|MultiEdit|Write|ExitPlanMode|AskUserQuestion)$/.test(name);
    const text = block.slice(refusal.index + refusal[0].length).split("\n```")[0] ?? "";
    return [
      ...turns,
      ...reader.say({ role: "user", text, at, metadata: { channel: "refusal", ...(mayBeOutput && { unvouched: true }) } }),
    ];
  }
  const answer = name === "AskUserQuestion" ? /^\*\*Answers?:\*\*/m.exec(block) : null;
  if (answer) {
    const question = block.slice(0, answer.index).split("</summary>").at(-1) ?? "";
    const text = block.slice(answer.index + answer[0].length).split("</details>")[0] ?? "";
    return [
      ...reader.say({ role: "assistant", text: question, at }),
      ...reader.say({ role: "user", text, at, metadata: { channel: "answer" } }),
    ];
  }
  const error = /^<tool_use_error>(.*)/m.exec(block)?.[1];
  return error ? [...turns, toolFailure(name, error.replace("</tool_use_error>", ""), at)] : turns;
}
