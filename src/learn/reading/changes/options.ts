import type { Sentence } from "../../../text/sentences.js";

/** A number or letter that a reply picks: "2", "B.", "go with option 3", "1 and 2". */
const PICK =
  /(?:^|\b(?:option|approach|choice|plan|do|fix|address|apply|implement|try|with|and|for) #?|#)([1-9]|[A-E]|(?<=option )[a-e]|(?<=(?:do|try|with) )[b-e]|(?<=^)[a-e](?=\W*$))\b(?!\.\d)/g;
const OPENING = 160;
const MOST_PICKED = 3;

/**
 * The opening sentences of the options in an agent's turn that a reply picks, by number, by letter or by repeating their text.
 */
export function pickedOption(text: string, sentences: Sentence[], reply: string): Sentence[] {
  const opening = reply
    .slice(0, OPENING)
    .replace(/\b(?:Option|Approach|Do|Fix|Address|Apply|Implement)\b/g, (word) => word.toLowerCase());
  const marks = [...new Set([...opening.matchAll(PICK)].map(([, mark]) => mark))].slice(0, MOST_PICKED);
  const lineUpTo = ({ start, text: own }: Sentence): string => text.slice(text.lastIndexOf("\n", start) + 1, start + own.length);
  const opensLine = (sentence: Sentence, at: number): boolean => sentences[at - 1]?.line !== sentence.line;
  const starts = marks.map((mark) => {
    const label = new RegExp(String.raw`^[\s#*|>(-]{0,12}(?:(?:option|approach) ${mark}\b|${mark}\**[.):| ]\**\s)`, "i");
    return sentences.findLastIndex((one, at) => opensLine(one, at) && label.test(lineUpTo(one)));
  });
  const named = sentences.findIndex((one) => one.form === "item" && one.text.startsWith(reply.slice(0, OPENING)));
  return [...starts, named].flatMap((at) => {
    const [first, second] = [sentences[at], sentences[at + 1]];
    return first ? (second && (second.line === first.line || first.form === "heading") ? [first, second] : [first]) : [];
  });
}
