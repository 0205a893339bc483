import { digest } from "../../core/hash.js";
import type { MemoryRecord } from "../../core/record.js";
import { oneLine, printable } from "../../core/text.js";
import { instructionMatcher } from "../../curate/instructed.js";
import { relationOf } from "../../curate/relation.js";
import { frontMatterOf, instructionsIn, proseOf } from "../../text/instruction-text.js";
import { stanceOf } from "../../text/stance.js";
import { sharedCount, stems } from "../../text/words.js";
import { partsOf, replacementIn, type Splice } from "./replacement.js";
import type { Risk } from "./targets.js";

const HEADING = "Learnt from past sessions";
export const SECTION = /^\ufeff?##? Learnt from past sessions[ \t]*$/m;
/** The count that ends a habit's text. It is left out of a file, where it would go out of date. */
const HOW_OFTEN = / \(asked in \d+ sessions\)(?=\.$)/;
/** URLs, credentials and dangerous commands. A line with one is high risk, since an agent may act on it outside the project. */
const FAR_REACHING =
  /:\/\/|\b(?:sudo|curl|wget|ssh|chmod|eval|password|secret|credential|token)s?\b|rm -|--force|--no-verify|\$\(|\| *(?:ba|z)?sh\b/i;

/** One record's change to a file: a line added, or the words that it contradicts replaced. */
export interface Edit {
  record: MemoryRecord;
  splice: Splice;
  /** A sentence that stays in the file, though the line may contradict it. */
  clash: string | undefined;
  risk: Risk;
  /**
   * A digest of the line and, for a replacement, a dot and a digest that also covers the replaced words.
   * A proposal stores it, and is applied only if the edit computed at that time has the same one.
   */
  basis: string;
}

/** Gives the edit that a record calls for in this text, if it calls for one. */
export function editorOf(text: string): (record: MemoryRecord) => Edit | undefined {
  const says = instructionMatcher(text);
  const sentences = instructionsIn(text).map((sentence) => ({ sentence, parts: partsOf(sentence) }));
  return (record) => {
    const line = asInstruction(record.body);
    const stance = stanceOf(line);
    const near = sentences.filter(({ sentence }) => sharedCount(sentence.stance.terms, stance.terms) > 0);
    const isSaid = near.some(({ parts }) =>
      parts.some((part) => relationOf(part.stance, stance) === "repeat" && part.stance.narrows === stance.narrows),
    );
    if (line === "" || isSaid || says(line)) return undefined;
    const clashing = near
      .filter(({ sentence, parts }) =>
        [sentence, ...parts].some((one) => ["reversal", "doubt"].includes(relationOf(one.stance, stance))),
      )
      .map(({ sentence }) => sentence);
    // A record that holds for some files only is an exception to the file's rule, not its successor.
    const replacement = record.applies?.files ? undefined : clashing.map((one) => replacementIn(one, line)).find(Boolean);
    return {
      record,
      splice: replacement ?? additionTo(text, line),
      clash: replacement ? undefined : clashing[0]?.text,
      risk: FAR_REACHING.test(line) ? "high" : clashing.length > 0 ? "medium" : "low",
      basis: [digest(line, ""), ...(replacement ? [digest(line, replacement.removed)] : [])].join("."),
    };
  };
}

export function isReplacement(basis: string): boolean {
  return basis.includes(".");
}

/** Whether two edits, each given by its `basis`, write the same line. */
export function isSameLine(basis: string, other: string): boolean {
  return other.split(".").some((part) => basis.split(".").includes(part));
}

/** The line that an edit of this basis added. Undefined if it replaced something, or the record has been reworded since. */
export function addedLine(record: MemoryRecord, basis: string): string | undefined {
  const line = asInstruction(record.body);
  return digest(line, "") === basis ? line : undefined;
}

/** A filter for the records that share words with a skill's description, front matter or headings. */
export function onSubjectOf(skill: string, described: string): (record: MemoryRecord) => boolean {
  const headings =
    proseOf(skill)
      .replace(SECTION, "")
      .match(/^\ufeff?#.*/gm) ?? [];
  const subject = stems([described, frontMatterOf(skill).replace(/^[\w-]+:/gm, ""), ...headings].join(" "));
  for (const filler of stems("use skill user always never need work step")) subject.delete(filler);
  return ({ body }) => sharedCount(stems(body), subject) >= Math.min(2, Math.ceil(subject.size / 8) || 1);
}

export function withSplice(text: string, { start, removed, added }: Splice): string {
  return text.slice(0, start) + added + text.slice(start + removed.length);
}

/** A list item at the end of Lerim's own section, which is made if there is none. */
function additionTo(text: string, line: string): Splice {
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const prose = proseOf(text);
  const section = SECTION.exec(prose);
  if (section) {
    const from = section.index + section[0].length;
    const next = prose.slice(from).search(/^#/m);
    const start = from + text.slice(from, next < 0 ? undefined : from + next).trimEnd().length;
    return { start, removed: "", added: `${start === from ? eol : ""}${eol}- ${line}` };
  }
  const ending = text.slice(text.trimEnd().length).split(eol).length - 1;
  const gap = text.trim() === "" ? "" : eol.repeat(Math.max(0, 2 - ending));
  // If the file has several `#` headings, a new `##` would read as part of the last one's section.
  const level = (prose.match(/^\ufeff?# /gm)?.length ?? 0) > 1 ? "#" : "##";
  return { start: text.length, removed: "", added: `${gap}${level} ${HEADING}${eol}${eol}- ${line}${eol}` };
}

/**
 * A record's text as one line that is safe in an instruction file. It escapes `@path`, which agents import, and "!`command`",
 * which they run. It also defuses HTML and removes invisible characters, which could hide text from the person who reviews it.
 */
function asInstruction(body: string): string {
  return oneLine(printable(body).replace(/[\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu, ""))
    .replace(/^(?:[#>|\s]|```|~~~|[-*+] )+/, "")
    .replace(HOW_OFTEN, "")
    .replace(/!(?=[`[])/g, "! ")
    .replace(/`[^`]*`|(?<!\w)@[^\s`]*[^\s`.,;:)]|<(?=[!/?a-z])/gi, (found) =>
      found === "<" ? "‹" : found.startsWith("@") ? `\`${found}\`` : found,
    )
    .replaceAll("<!--", "‹!--");
}
