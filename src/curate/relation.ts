import { disputesDropping, type Stance } from "../text/stance.js";

/** `doubt` means that the statements seem to contradict each other, but not clearly enough for a reversal. */
export type Relation = "repeat" | "reversal" | "doubt" | "unrelated";

const SAME_WORDS = 0.8;

/** How many terms two statements share and how many only one of them has, not counting the disputed terms. */
interface Overlap {
  common: number;
  onlyEarlier: number;
  onlyLater: number;
}

/**
 * How a later statement relates to an earlier one, judged by their words alone. Retiring a true record is the worst mistake, so
 * the result is `reversal` only if the later statement clearly says so.
 */
export function relationOf(earlier: Stance, later: Stance): Relation {
  if (upholds(later, earlier) || upholds(earlier, later)) return "unrelated";
  if (disputesDropping(earlier, later)) return isSame(overlapOf(earlier, later, [])) ? "doubt" : "unrelated";
  const clash =
    replacement(earlier, later) ?? otherNumber(earlier, later) ?? denial(earlier, later) ?? otherChoice(earlier, later);
  if (clash) return later.narrows ? "unrelated" : clash;
  return repeats(earlier, later) ? "repeat" : "unrelated";
}

/** The later statement rejects by name what the earlier one asserts: "we switched from X to Y", "use Y instead of X". */
function replacement(earlier: Stance, later: Stance): Relation | undefined {
  const dropped = [...later.dropped];
  if (dropped.length === 0 || !dropped.every((term) => asserts(earlier, term))) return undefined;
  const wasChosen = dropped.some((term) => earlier.chosen.has(term));
  if (later.sweeps && wasChosen) return "reversal";
  const { common, onlyEarlier, onlyLater } = overlapOf(earlier, later, [...dropped, ...later.chosen, ...earlier.denied]);
  if (onlyLater === 0) return wasChosen || onlyEarlier === 0 ? "reversal" : common > 0 || later.sweeps ? "doubt" : "unrelated";
  // The later statement has extra terms, which may describe the same subject more fully or narrow it to one part.
  if (onlyEarlier === 0) return later.switches && onlyLater <= common + 1 ? "reversal" : "doubt";
  return common >= Math.max(onlyEarlier, onlyLater) && later.switches ? "doubt" : "unrelated";
}

/** The same words with another amount. */
function otherNumber(earlier: Stance, later: Stance): Relation | undefined {
  const differs = (a: Stance, b: Stance): boolean => [...a.numbers].some((number) => !b.numbers.has(number));
  if (!differs(earlier, later) || !differs(later, earlier)) return undefined;
  const overlap = overlapOf(earlier, later, [...earlier.numbers, ...later.numbers]);
  if (!isSame(overlap) || earlier.links !== later.links || flipped(earlier, later).length > 0) return "unrelated";
  return earlier.measures && later.measures ? "reversal" : later.changes ? "doubt" : "unrelated";
}

/** One statement forbids what the other requires: "never X" after "always X". */
function denial(earlier: Stance, later: Stance): Relation | undefined {
  const terms = flipped(earlier, later);
  if (terms.length === 0) return undefined;
  // "Never commit without testing" and "always test before committing" agree.
  if (earlier.links !== later.links) return "unrelated";
  const overlap = overlapOf(earlier, later, []);
  const inOrder = [...earlier.terms].join() === [...later.terms].join();
  if (isSame(overlap)) return inOrder || later.changes ? "reversal" : "doubt";
  const isOfChoice = terms.some((term) => earlier.chosen.has(term) && later.chosen.has(term));
  if (isOfChoice && overlap.onlyLater === 0 && later.denied.size > 0) return "reversal";
  const [fewer, more] = [overlap.onlyEarlier, overlap.onlyLater].sort((a, b) => a - b);
  const sameVerb = [...earlier.terms][0] === [...later.terms][0];
  return fewer === 0 && more === 1 && sameVerb && later.changes ? "doubt" : "unrelated";
}

/**
 * The statements choose different things for one subject. Both may hold, so it is a reversal only if the later one has a word
 * such as "now" or "instead", or both are stated as decisions.
 */
function otherChoice(earlier: Stance, later: Stance): Relation | undefined {
  const picks = (one: Stance): string[] => [...one.chosen].filter((term) => asserts(one, term));
  const [had, has] = [picks(earlier), picks(later)];
  if (had.length === 0 || has.length === 0) return undefined;
  if (had.some((term) => later.terms.has(term)) || has.some((term) => asserts(earlier, term))) return undefined;
  const { common, onlyEarlier, onlyLater } = overlapOf(earlier, later, [...had, ...has, ...earlier.denied, ...later.denied]);
  if (common === 0 || Math.min(onlyEarlier, onlyLater) > 0) return "unrelated";
  // A one-word subject, such as "tests", is broad enough for both decisions to hold.
  const decidedAgain = earlier.decides && later.decides && common > 1;
  if (onlyEarlier + onlyLater === 0) return later.changes || decidedAgain ? "reversal" : "doubt";
  return common > onlyEarlier + onlyLater ? "doubt" : "unrelated";
}

/** A repeat may add or omit words but not substitute any, since two different rules may differ in just one word. */
function repeats(earlier: Stance, later: Stance): boolean {
  // "Use pnpm" and "use pnpm, never npm" are one rule.
  const onlyIn = (a: Stance, b: Stance): string[] => [...a.dropped].filter((term) => !b.terms.has(term));
  const { common, onlyEarlier, onlyLater } = overlapOf(earlier, later, [...onlyIn(earlier, later), ...onlyIn(later, earlier)]);
  const alike = earlier.links === later.links && earlier.numbers.size === later.numbers.size;
  return (
    alike && common > 0 && Math.min(onlyEarlier, onlyLater) === 0 && common >= SAME_WORDS * (common + onlyEarlier + onlyLater)
  );
}

/** The shared terms that only one of the statements denies. "Secrets never go in logs" and "never log secrets" have none. */
function flipped(a: Stance, b: Stance): string[] {
  const shared = [...a.terms].filter((term) => b.terms.has(term));
  const agree = shared.some((term) => a.denied.has(term) && b.denied.has(term));
  return agree ? [] : shared.filter((term) => a.denied.has(term) !== b.denied.has(term));
}

/** Whether `refusal` says to keep what `other` asserts: "don't drop X" and "use X". */
function upholds(refusal: Stance, other: Stance): boolean {
  const [first] = refusal.kept;
  return first !== undefined && asserts(other, first) && !other.kept.has(first);
}

function asserts({ terms, denied }: Stance, term: string): boolean {
  return terms.has(term) && !denied.has(term);
}

function overlapOf(earlier: Stance, later: Stance, disputed: string[]): Overlap {
  const subjectOf = ({ terms }: Stance): string[] => [...terms].filter((term) => !disputed.includes(term));
  const [before, after] = [subjectOf(earlier), subjectOf(later)];
  const common = before.filter((term) => later.terms.has(term)).length;
  return { common, onlyEarlier: before.length - common, onlyLater: after.length - common };
}

function isSame({ common, onlyEarlier, onlyLater }: Overlap): boolean {
  return common > 0 && onlyEarlier + onlyLater === 0;
}
