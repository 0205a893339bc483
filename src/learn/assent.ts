import type { StoredTurn } from "../core/session.js";

const YES =
  /^\W{0,3}(?:y|yes|yeah|yep|yup|ok|okay|sure|agreed?|approved?|correct|exactly|right|confirmed|lgtm|absolutely|definitely|alright|deal|sold|makes sense|works for me|ship it|(?:sounds|looks) (?:good|right|great)|(?:good|great|perfect|fine)|go (?:ahead|for|with)|do (?:it|that|both)|(?:let'?s|lets|please) (?:do|go|implement|use|try)|make (?:it|that)|that works|proceed|(?:option|approach) \w|[1-9a-d]\b\W*$|ja|oui|s[ií]|sim)(?!\p{L})|^(?:好|是的|对|可以|同意|はい|それで|お願い|네|좋)/iu;
const APPROVES = /(?: is| are|['’]s) (?:ok|okay|fine|good)(?: (?:with|by|for) me)?\W*$/i;
const NO = /\b(?:no|not|don'?t|but|wait|hold|instead|never ?mind|thanks?|thank you)\b|[?？]/i;

/** Whether a person's turn opens by accepting what the assistant has just suggested, or is an answer to the agent's question. */
export function isAssent({ text, metadata }: Pick<StoredTurn, "text" | "metadata">): boolean {
  const opening = text.slice(0, 120).split(/(?<=[.!?\n])/)[0] ?? "";
  return metadata?.channel === "answer" || ((YES.test(opening) || APPROVES.test(opening)) && !NO.test(opening));
}
