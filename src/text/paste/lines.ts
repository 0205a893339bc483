import { OWNS_IT } from "./cues.js";
import { FRAME_CHARACTERS } from "./framing.js";

/**
 * `marked` is inside a fence, a tag or a `>` quotation. `machine` is what a program printed, `command` a shell prompt, whose
 * output follows, and `header` the top of a mail, a comment or a chat message. `rule` is a row of dashes.
 */
export type Shape = "blank" | "prose" | "marked" | "machine" | "command" | "header" | "rule";

export interface Line {
  text: string;
  start: number;
  shape: Shape;
}

const FENCE = /^\s{0,8}(`{3,}|~{3,}|"{3}|'{3})/;
const QUOTED = /^\s{0,8}(?:>|＞|[│┃▎▌] )/;
const RULE = /^\s{0,8}(?:[-=_*─—]{3,}|[-=]{2,} ?\p{L}[\p{L} ]{1,40} ?[-=]{2,}|\[(?:begin|start|end)\b[^\]]{0,40}\])\s*$/iu;
const COMMAND =
  /^\s{0,8}(?:[$❯➜λ] +\S|PS [A-Z]:\\|[A-Z]:\\[^>]{0,100}>|(?:\(\S{1,30}\) )?\[?[\w.-]{1,40}@[\w.-]{1,60}[: ].{0,80}[$%#] )/;
const CLOCK = String.raw`\d{1,2}:\d\d(?: ?[AP]M)?`;
const HEADER = anyLine(
  "(?:From|Von|De|Da|Van|От|发件人|差出人|보낸 ?사람) ?[:：].{0,100}@",
  "(?:Subject|Fwd?|Betreff|Objet|Asunto|Assunto|Oggetto|Onderwerp|Тема|主题|件名|제목) ?[:：] ?\\S",
  "\\W{0,20}(?:Begin )?(?:Forwarded|Original) message",
  String.raw`\S{1,40}(?: \S{1,40}){0,2} (?:commented|reviewed|left a comment|requested changes|opened this \w+)(?: (?:on|last|yesterday|now|\d).{0,40})?$`,
  String.raw`@?[\w-]{1,40} ?\[bot\]`,
  String.raw`.{1,40} in #[\w-]{1,40}\W{0,3}(?:(?:at )?${CLOCK})?\W{0,2}$`,
  String.raw`(?:(?:issue|ticket|pr|bug) )?#\d{1,7}\W{1,3}(?:opened|filed|reported|submitted|created) (?:by|on)\b`,
  String.raw`[\p{L}.@-]{2,30}(?: [\p{L}.-]{1,30}){0,2}(?: {2,}| [\[(]| [—·•] )(?:Today at )?${CLOCK}[\])]?:?$`,
  String.raw`(?:\d{1,2}\. )?[*_[(]{0,3}(?:(?:critical|high|medium|low)(?: severity\W{0,3}$|[\])*]{0,3}: |[\])] )|P[0-3]\] )`,
  String.raw`\W{0,6}(?:Potential issue|Refactor suggestion|Skip to (?:main )?content)\W{0,3}(?:$|\|)`,
);
const MACHINE = anyLine(
  // Logs: a time, a level or a bracketed source comes first.
  String.raw`\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|(?:\d\d?[/.]\d\d?[/.]\d{4},? )?\d\d?:\d\d:\d\d|\w{3} [ \d]\d \d\d:\d\d:\d\d)|\[${CLOCK}\]|\w{1,20}=\S{1,80} \w{1,20}=`,
  String.raw`\[(?![ x]\]|image|pasted|private|important|rule|note)[\w:/. -]{1,30}\](?!\()|<[\w.-]{1,30}> \S`,
  String.raw`(?:npm|yarn|pnpm) (?:err!|warn|notice|error) |(?:error|warning|fatal|panic|hint|remote|stderr|stdout)(?:\[\w{1,12}\]| \w{1,4}\d{2,6})?: `,
  // Stack traces and compilers.
  String.raw`at \S{1,200}(?: \S{1,60}){0,3} ?\(?\S{0,200}:\d+(?::\d+)?\)?$|File ".{1,200}", line \d|Traceback \(|Caused by: |goroutine \d+ \[`,
  String.raw`(?:Uncaught )?[\w.$]{1,100}(?:Error|Exception|Warning)(?: \[\w{1,40}\])?: |[\w./\\-]{1,200}\.\w{1,5}(?::\d+(?::\d+)?:|\(\d+,\d+\))|exit (?:status|code) \d+$`,
  // Data, code and the decoration of terminals.
  String.raw`[{[]\s*(?:$|["{[])|[}\])]{1,9}[,;]?$|"[^"]{1,80}" ?: ?["{[\dtfn-]|//|/\*|\*/|#!|\d{1,5}(?:→|\t| \| )|[✖✗✘✔✓⎿⏺╭╰├└┌]`,
  String.raw`(?:[\w.$]{1,60}\(|(?:const|let|var|import|export|def|func|fn|class|return|if|for|\}) ).{0,200}(?:[{;]|\):)$|\+[^\s\d+]`,
);
const LEVEL = /^\W{0,3}(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|FAIL|PASS)\b/;
const DIFF = /^(?:diff --git |@@ .{0,60}@@|--- (?:a\/|\/dev\/null)|\+\+\+ \S)/;
const IN_DIFF = /^(?:[-+ \\]|index \w|(?:new|deleted) file)/;

export function linesOf(text: string): Line[] {
  let [start, fence, inDiff] = [0, "", false];
  const lines = text.split("\n").map((whole): Line => {
    const line: Line = { text: whole.trimEnd(), start, shape: "marked" };
    start += whole.length + 1;
    const [opening = "", mark] = FENCE.exec(line.text) ?? [];
    if (fence || mark) {
      if (fence) fence = line.text.endsWith(fence) && (mark !== undefined || /["']/.test(fence)) ? "" : fence;
      else if (mark && !line.text.includes(mark, opening.length)) fence = mark;
      return line;
    }
    inDiff = DIFF.test(whole) || (inDiff && IN_DIFF.test(whole));
    line.shape = inDiff ? "machine" : shapeOf(line.text);
    return line;
  });
  return withBareDiffs(withRepeatedPrefixes(lines));
}

export function isListItem({ text }: Line): boolean {
  return /^\s{0,12}(?:[-*•+・] ?|\d{1,3}[.)、] ?)\S/.test(text);
}

export function shapeOf(line: string): Shape {
  if (line === "") return "blank";
  const opening = line.trimStart().slice(0, FRAME_CHARACTERS);
  if (QUOTED.test(line)) return "marked";
  if (RULE.test(opening) && !HEADER.test(opening)) return "rule";
  if (COMMAND.test(opening)) return "command";
  if (HEADER.test(opening)) return "header";
  // People open a warning of their own with "WARNING: " too.
  return MACHINE.test(opening.replace(/^WARNING: /, "")) || (LEVEL.test(opening) && !opening.startsWith("WARNING: "))
    ? "machine"
    : "prose";
}

/** Marks adjacent lines with the same `name:` prefix as program output. */
function withRepeatedPrefixes(lines: Line[]): Line[] {
  for (const [at, line] of lines.entries()) {
    const [prefix, next] = [/^[a-z][\w.-]{1,30}(?::| +\|)(?= |$)/.exec(line.text)?.[0], lines[at + 1]];
    if (!prefix || line.shape === "marked" || next?.shape !== "prose" || !next.text.startsWith(prefix) || OWNS_IT.test(prefix))
      continue;
    line.shape = next.shape = "machine";
  }
  return lines;
}

/** Marks diffs that have no header. A list uses one kind of bullet, so a `-` line followed by a `+` line is a diff. */
function withBareDiffs(lines: Line[]): Line[] {
  for (const [at, line] of lines.entries()) {
    if (line.shape === "marked" || !line.text.startsWith("+")) continue;
    const before = lines[at - 1];
    if (!before || !(before.text.startsWith("-") || (before.text.startsWith("+") && before.shape === "machine"))) continue;
    line.shape = "machine";
    for (let back = at - 1, removed = lines[back]; removed?.text.startsWith("-"); removed = lines[--back])
      removed.shape = "machine";
  }
  return lines;
}

function anyLine(...patterns: string[]): RegExp {
  return new RegExp(`^(?:${patterns.join("|")})`, "iu");
}
