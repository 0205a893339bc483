import type { Profile } from "../../core/config/profile.js";
import { isCustomerTurn } from "../../core/customer.js";
import type { StoredSession, StoredTurn } from "../../core/session.js";
import { words } from "../../text/words.js";

const CASE =
  "(?:booking|reservation|order|ticket|case|account|invoice|parcel|shipment|tracking|confirmation|claim|card|certificate|customer|member|user|passenger|guest|patient|flight|subscription|transaction|payment)";
const KIND =
  "(?:error|code|firmware|version|release|model|sku|part|form|section|article|kb|iso|plan|port|series|build|bug|macro|template|policy|v)";
/** It speaks of the case at hand, or of what redaction has taken out of it. */
const POINTS_AT_CASE = new RegExp(
  `\\b(?:this|that|your|his|her) (?:particular )?(?:${CASE}|client|caller|person|lady|gentleman|refund)\\b|\\bfor (?:him|her|you)\\b|\\bending (?:in |with )?\\d{4}\\b|\\[REDACTED:(?:email|phone|card)\\]`,
  "i",
);
const TOKEN = /#?[\p{L}\p{N}](?:[\p{L}\p{N}_-]{0,80}[\p{L}\p{N}])?/gu;
const AFTER_CASE = new RegExp(`(?:\\b${CASE}(?: (?:id|number|no\\.?|code|reference|ref))?(?: is)?[ :#*]+)$`, "i");
const AFTER_KIND = new RegExp(`\\b${KIND}[ :*]+$`, "i");
const AMOUNT = /^(?:\d+(?:-?[a-z]+)+|\d{4}-\d\d-\d\d)$/;
const NAME = "(\\p{Lu}[\\p{L}'’-]+(?: \\p{Lu}[\\p{L}'’-]+){0,2})";
const GIVES_NAME = new RegExp(`\\b(?:[Nn]ame is|I['’]m|I am|[Tt]his is|[Cc]all me|[Rr]egards,|[Tt]hanks,)\\s+${NAME}`, "gu");
const ADDRESSES = new RegExp(`(?:\\b(?:Hi|Hello|Dear|Thanks|Thank you),? |"(?:first_|last_|full_)?name": ?")${NAME}`, "gu");
const TITLED = /\b(?:Mrs?|Ms|Miss|Mx|Dr)\.? \p{Lu}\p{L}+/u;

/** The words of a text that tie it to one customer or one case, if any do. Such a text is never shared. */
export type CaseDetailFinder = (text: string) => string | undefined;

export function caseDetailsOf(
  { turns, user_id }: Pick<StoredSession, "turns" | "user_id">,
  profile: Pick<Profile, "outsiders">,
): CaseDetailFinder {
  const theirs = turns.filter((turn) => isCustomerTurn(turn, profile) || turn.speaker === "tool");
  const given = new Set(theirs.flatMap(({ text }) => text.match(TOKEN) ?? []).map((token) => token.toLowerCase()));
  const names = new Set([
    ...namesIn(turns, profile),
    ...(/[_@.]/.test(user_id ?? "") ? words(user_id?.split("@")[0] ?? "") : []),
  ]);
  // An ordinary word that somebody wrote with a capital, as in "I'm Gold", is also written without one.
  for (const { text } of turns) for (const word of text.match(/(?<![\w@.])\p{Ll}{2,}(?![\w@])/gu) ?? []) names.delete(word);

  return (text) => {
    const pointer = POINTS_AT_CASE.exec(text)?.[0] ?? TITLED.exec(text)?.[0];
    if (pointer) return pointer;
    if (user_id && /\D./.test(user_id) && ` ${words(text).join(" ")} `.includes(` ${words(user_id).join(" ")} `)) return user_id;
    return [...text.matchAll(TOKEN)].find(({ 0: token, index }) => {
      const before = text.slice(Math.max(0, index - 40), index);
      if (/^\p{Lu}\p{Ll}/u.test(token) && names.has(token.toLowerCase())) return true;
      if (!isCode(token)) return /^\d{3,}$/.test(token) && AFTER_CASE.test(before);
      return AFTER_CASE.test(before) || token.startsWith("#") || (given.has(token.toLowerCase()) && !AFTER_KIND.test(before));
    })?.[0];
  };
}

/** Shaped like an id. A short product name, an amount with its unit and a date are not. */
function isCode(token: string): boolean {
  if (AMOUNT.test(token)) return false;
  return /^#\d{2,}|^[A-Z]{6}$/.test(token) || (token.length >= 5 && /\d/.test(token) && !/^\d+000$/.test(token));
}

function namesIn(turns: StoredTurn[], profile: Pick<Profile, "outsiders">): string[] {
  return turns.flatMap((turn) => {
    if (turn.speaker === "system") return [];
    const cue = isCustomerTurn(turn, profile) ? GIVES_NAME : ADDRESSES;
    return [...turn.text.matchAll(cue)].flatMap(([, name = ""]) => words(name));
  });
}
