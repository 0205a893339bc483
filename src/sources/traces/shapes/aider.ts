import { digest } from "../../../core/hash.js";
import { fencedLines } from "../fences.js";
import type { TraceContext } from "../reader.js";
import type { Conversation, TextShape } from "../shape.js";

const START = /^# aider chat started at (.{1,40})$/;
const PROSE_COMMAND = /^\/(?:ask|code|architect|context) /;

/** `.aider.chat.history.md`: a person's lines start with `####`, Aider's own with `>`, and the rest is the model's. */
export const aider: TextShape = {
  id: "aider",
  read(lines, reader) {
    if (!START.test(lines[0] ?? "")) return [];
    const starts = lines.flatMap((line, index) => (START.test(line) ? [index] : []));
    return starts.map((start, index) => chat(lines.slice(start, starts[index + 1]), reader));
  },
};

function chat([heading = "", ...lines]: string[], reader: TraceContext): Conversation {
  const startedAt = reader.time(START.exec(heading)?.[1]);
  const fenced = fencedLines(lines);
  // Aider ends its marked lines with two spaces, which tells `####` prompts from the model's headings, unless an editor trimmed
  // them.
  const keepsSpaces = lines.some((line) => line.startsWith("#### ") && line.endsWith("  "));
  const runs: { role: string; lines: string[] }[] = [];
  for (const [index, line] of lines.entries()) {
    const marked = keepsSpaces ? line.endsWith("  ") || (line.startsWith("> ") && !fenced[index]) : !fenced[index];
    const mark = marked ? /^(?:####|>)(?: |$)/.exec(line)?.[0] : undefined;
    const role = !mark ? "assistant" : mark.startsWith("#") ? "user" : "tool";
    const text = role === "assistant" ? line : line.slice(mark?.length).trimEnd();
    const run = runs.at(-1);
    if (run?.role === role) run.lines.push(text);
    else runs.push({ role, lines: [text] });
  }
  const turns = runs.flatMap(({ role, lines }) => {
    const text = lines.join("\n").replace(role === "user" ? PROSE_COMMAND : /^$/, "");
    const isCommand = role === "user" && /^(?:\/[a-z-]+(?:\s|$)|!|<blank>$)/.test(text);
    return reader.say({ role: isCommand ? "system" : role, text, at: startedAt });
  });
  const opening = turns.find(({ speaker }) => speaker === "user");
  return opening ? { id: `aider_${digest(heading, opening.text)}`, startedAt, turns } : { turns: [] };
}
