import { relationOf } from "../../curate/relation.js";
import type { Instruction } from "../../text/instruction-text.js";
import { type Stance, stanceOf } from "../../text/stance.js";
import { opensWithVerb } from "../../text/verbs.js";
import { stem, stems, words } from "../../text/words.js";

/** An edit of a text: at offset `start`, `removed` is replaced by `added`. */
export interface Splice {
  start: number;
  removed: string;
  added: string;
}

const JOINT = /;\s+(?:and\s+)?|,?\s+(?:and|but)\s+/g;
const ORDER_LEAD = /^(?:(?:always|never|also|do not|don['’]t)\s+)+/i;
const REFERS_BACK = /\b(?:it|its|they|them|their|there|that one)\b/i;
/** Words of general headings, such as "Guidelines" or "Tooling", which do not limit a rule to one part of the project. */
const GENERAL = stems(
  `general guidelines instructions commands tools tooling workflow development setup style code coding standards best practices
  important preferences learnt past sessions`,
);

/** Splits a sentence into its imperative clauses, as in "use Jest, and keep coverage high". Any other sentence is returned whole. */
export function partsOf(sentence: Instruction): Instruction[] {
  const isOrder = (text: string): boolean => opensWithVerb(text.replace(ORDER_LEAD, ""));
  const { text } = sentence;
  const joints = [...text.matchAll(JOINT)].filter(({ 0: joint, index }) => {
    const before = text.slice(0, index);
    // Do not split "never commit and push": without a comma, a leading "never" or "always" may apply to both verbs.
    return isOrder(text.slice(index + joint.length)) && (/^[,;]/.test(joint) || !ORDER_LEAD.test(text)) && isBalanced(before);
  });
  if (joints.length === 0 || !isOrder(text)) return [sentence];
  return [0, ...joints.map(({ 0: joint, index }) => index + joint.length)].map((from, at) => {
    const part = text.slice(from, joints[at]?.index).replace(/[.!]$/, "");
    return { ...sentence, text: part, start: sentence.start + from, stance: stanceOf(part.replace(/\s+/g, " ")) };
  });
}

/** How to put `line` in place of the part of a sentence that it reverses. Undefined if anything else would be lost or changed. */
export function replacementIn(sentence: Instruction, line: string): Splice | undefined {
  const stance = stanceOf(line);
  const said = new Set([...stems(line), ...stance.terms]);
  const isAboutIt = (heading: string): boolean => [...stanceOf(heading).terms].every((one) => said.has(one) || GENERAL.has(one));
  const parts = partsOf(sentence);
  const part = parts.find((one) => relationOf(one.stance, stance) === "reversal");
  if (!part || !sentence.under.every(isAboutIt) || !isBalanced(part.text) || /:\W*$/.test(part.text)) return undefined;

  const disputed = disputedIn(part.stance, stance);
  const leansOnIt = ({ text, start }: Instruction): boolean =>
    disputed.some((term) => stems(text).has(term)) || (start > part.start && REFERS_BACK.test(text));
  if (parts.some((other) => other !== part && leansOnIt(other))) return undefined;
  // `stanceOf` drops a "because" clause. Take each clause's terms separately, so that a reason is not deleted unnoticed.
  const terms = part.text
    .split(/[,;:—]|\s-\s|\b(?:because|since|so|otherwise|as|due|that)\b/i)
    .flatMap((one) => [...stanceOf(one).terms]);
  const isCovered = terms.every((term) => said.has(term) || disputed.includes(term)) && part.stance.links === stance.links;

  const swapped = isCovered || stance.sweeps ? withNameSwapped(part, line, stance) : undefined;
  const added = !isCovered ? swapped : parts.length === 1 ? line : (swapped ?? asClause(line, part.text));
  return added === undefined ? undefined : { start: part.start, removed: part.text, added };
}

/** The terms of the earlier statement that the later one contradicts: the thing that it chose, or its numbers. */
function disputedIn(earlier: Stance, later: Stance): string[] {
  const isUpheld = (term: string): boolean => later.terms.has(term) && !later.denied.has(term);
  const named = [...earlier.terms].filter((term) => later.dropped.has(term));
  const picks = named.length > 0 ? named : later.chosen.size > 0 ? [...earlier.chosen] : [];
  return [...picks, ...(later.numbers.size > 0 ? earlier.numbers : [])].filter((term) => !isUpheld(term));
}

/** The clause with one name swapped, as Jest for Vitest. Undefined unless that name is all that `line` changes. */
function withNameSwapped(part: Instruction, line: string, stance: Stance): string | undefined {
  const [from, ...moreDropped] = disputedIn(part.stance, stance);
  const [to, ...moreNew] = [...stance.terms].filter((term) => !part.stance.terms.has(term));
  if (!from || !to || moreDropped.length + moreNew.length > 0 || !part.stance.chosen.has(from) || !stance.chosen.has(to))
    return undefined;
  // A name within a longer command, path or file name is not matched, as the successor may spell those differently.
  const spellings = (text: string, term: string): RegExpExecArray[] =>
    [...text.matchAll(/(?<=^|\s|\s[`*]{1,2})[\p{L}\p{N}]+(?=[`*]{0,2}[.,!]?(?:\s|$))/gu)].filter(
      ({ 0: word, index }) =>
        stem(word.toLowerCase()) === term && (isBalanced(text.slice(0, index)) || text.startsWith(`\`${word}\``, index - 1)),
    );
  const [[old], [successor]] = [spellings(part.text, from), spellings(line, to)];
  if (!old || !successor || words(part.text).filter((word) => stem(word) === from).length > 1) return undefined;
  return part.text.slice(0, old.index) + successor[0] + part.text.slice(old.index + old[0].length);
}

/** `line` without its full stop and in the case of `part`, to replace that clause. Undefined unless it is one imperative. */
function asClause(line: string, part: string): string | undefined {
  const clause = line.replace(/[.!]$/, "");
  if (/[.!?;] /.test(clause) || !opensWithVerb(clause.replace(ORDER_LEAD, ""))) return undefined;
  return /^\p{Ll}/u.test(part) ? clause.charAt(0).toLowerCase() + clause.slice(1) : clause;
}

/** No code span, bracket or bold mark is left open. */
function isBalanced(text: string): boolean {
  const count = (mark: string): number => text.split(mark).length - 1;
  return count("`") % 2 === 0 && count("**") % 2 === 0 && count("(") === count(")");
}
