import type { Profile } from "../../core/config/profile.js";
import { isCustomerTurn } from "../../core/customer.js";
import { asText } from "../../core/json.js";
import type { StoredSession, StoredTurn } from "../../core/session.js";
import { words } from "../../text/words.js";

const CASE =
  "(?:booking|reservation|order|ticket|case|account|invoice|parcel|shipment|tracking|confirmation|claim|card|certificate|customer|member|user|passenger|guest|patient|flight|subscription|transaction|payment)";
/** Nouns whose number or id identifies one customer, as in "order 1234". */
const NUMBERED = `(?:${CASE}|rma|po|serial|sn|plate|room|iban)`;
const KIND =
  "(?:error|code|firmware|version|release|model|sku|part|form|section|article|kb|iso|plan|port|series|build|bug|macro|template|policy|v)";
/** A promise made to the customer, as in "we will call you". In other staff messages, "you" is the agent. */
const PROMISES =
  "\\b(?:we|i)(?: will|['’]ll)\\b[^.]{0,80}\\byour?\\b|\\byou(?: will|['’]ll) (?:never|always|not|no longer) be \\w+ed\\b";
/** Wording that refers to the current customer or case, or a redaction mark that replaced their email, phone or card. */
const POINTS_AT_CASE = new RegExp(
  `\\b(?:this|that|your|his|her) (?:particular )?(?:${CASE}s?|client|caller|buyer|shopper|tenant|person|lady|gentleman|guy|refund|address)\\b|${PROMISES}|\\bfor (?:him|her|you)\\b|\\bending (?:in |with )?\\d{4}\\b|\\[REDACTED:(?:email|phone|card)\\]`,
  "i",
);
const TOKEN = /(?:#|(?<!\w)@)?[\p{L}\p{N}](?:[\p{L}\p{N}_-]{0,80}[\p{L}\p{N}])?/gu;
const AFTER_CASE = new RegExp(`(?:\\b${NUMBERED}(?: (?:id|number|no\\.?|code|reference|ref))?(?: is)?[ :#*]+)$`, "i");
/**
 * After these words a code names a type of thing, not one case: "error E4410", "an RT-5000". `BEFORE_KIND` is for "REFUND macro".
 */
const AFTER_KIND = new RegExp(`\\b(?:${KIND}|an?|any|every|each)[ :*]+$`, "i");
const BEFORE_KIND = new RegExp(`^ ${KIND}s?\\b`, "i");
const BEFORE_UNIT = /^ ?(?:%|[$€£]|(?:eur|usd|gbp|euros?|dollars?|pounds?|days?)\b)/i;
const AMOUNT = /^(?:\d+(?:-?[a-z]+)+|\d{4}-\d\d-\d\d)$/;
const NAME = "(\\p{Lu}[\\p{L}'’-]{1,40}(?: \\p{Lu}[\\p{L}'’-]{1,40}){0,2})";
const GIVES_NAME = [
  `\\b(?:[Nn]ame is|[Nn]ame:|[Cc]all me|go by|[Rr]egards,|[Tt]hanks,)\\s+${NAME}`,
  // Not before a lower-case noun: in "I am Gold member" the capitalised word is a description, not a name.
  `\\b(?:I['’]m|I am|[Tt]his is)\\s+${NAME}(?![\\p{L}'’-]| (?!(?:and|from|here|with|at|of|my|i|\\w+ing)\\b)\\p{Ll})`,
  `(?<![\\p{L}-])${NAME} here\\b`,
  "\\bmy name is (\\p{Ll}+(?: \\p{Ll}+)?)",
  // The customer's company.
  `\\b(?:I work (?:at|for)|on behalf of|(?:[Mm]y|[Oo]ur) (?:company|firm|business|shop)(?: is called|,)?)\\s+${NAME}`,
  `(?<![\\p{L}-])${NAME},? (?:Ltd|Limited|LLC|Inc|GmbH|AG|BV|plc|Corp)\\b`,
  // A signature.
  `(?:, ?\\r?\\n|\\n[-–—])\\s{0,4}${NAME} ?(?:\\r?\\n|$)`,
].map((source) => new RegExp(source, "gu"));
const ADDRESSES = new RegExp(`(?:\\b(?:Hi|Hello|Dear|Thanks|Thank you),? |"(?:first_|last_|full_)?name": ?")${NAME}`, "gu");
const STREET = /\b\d{1,5}[a-z]? (?:\p{Lu}\p{L}+ ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard)\b/u;
/** Two groups of capitals and digits, as on a number plate or in a postcode: "AB12 CDE". */
const SPLIT_CODE = /\b[A-Z]{1,3}\d[A-Z\d]{0,2} [A-Z\d]{1,2}[A-Z]{2}\b/g;
const TITLED = /\b(?:Mrs?|Ms|Miss|Mx|Dr)\.? \p{Lu}\p{L}+/u;

/** Returns the first words of a text that identify one customer or case, if any. Such a text never goes into a shared record. */
export type CaseDetailFinder = (text: string) => string | undefined;

export function caseDetailsOf(
  { turns, user_id }: Pick<StoredSession, "turns" | "user_id">,
  profile: Pick<Profile, "outsiders">,
): CaseDetailFinder {
  const customerAndToolTurns = turns.filter((turn) => isCustomerTurn(turn, profile) || turn.speaker === "tool");
  const given = new Set(customerAndToolTurns.flatMap(({ text }) => text.match(TOKEN) ?? []).map((token) => token.toLowerCase()));
  const isGivenCode = (code: string): boolean =>
    customerAndToolTurns.some(({ text }) => text.toUpperCase().match(SPLIT_CODE)?.includes(code));
  const names = new Set([
    ...namesIn(turns, profile),
    ...(/[_@.]/.test(user_id ?? "") ? words(user_id?.split("@")[0] ?? "") : []),
  ]);
  // A word that also occurs in lower case is an ordinary word, not a name, even if it was capitalised as in "I'm Gold".
  const withoutIntroductions = turns.map(({ text }) => text.replace(/\bmy name is \S+(?: \S+)?/g, ""));
  for (const text of withoutIntroductions)
    for (const word of text.match(/(?<![\w@.])\p{Ll}{2,}(?![\w@])/gu) ?? []) names.delete(word);

  return (text) => {
    const pointer = POINTS_AT_CASE.exec(text)?.[0] ?? TITLED.exec(text)?.[0] ?? STREET.exec(text)?.[0];
    if (pointer) return pointer;
    const splitCode = text.match(SPLIT_CODE)?.find(isGivenCode);
    if (splitCode) return splitCode;
    if (user_id && /\D./.test(user_id) && ` ${words(text).join(" ")} `.includes(` ${words(user_id).join(" ")} `)) return user_id;
    return [...text.matchAll(TOKEN)].find(({ 0: token, index }) => {
      const [before, after] = [text.slice(Math.max(0, index - 40), index), text.slice(index + token.length).slice(0, 20)];
      const isGiven = given.has(token.toLowerCase());
      if (/^\p{Lu}\p{Ll}/u.test(token) && names.has(token.toLowerCase())) return true;
      if (token.startsWith("@")) return isGiven;
      if (!isCode(token)) return /^(?:\d{3,}|[A-Z]+\d{2,})$/.test(token) && AFTER_CASE.test(before) && !BEFORE_UNIT.test(after);
      if (AFTER_CASE.test(before) || token.startsWith("#")) return true;
      // Staff may look up an id that the customer never gave, so letters with five digits in a row count too. Few product names
      // have that.
      const isId = isGiven || (/\d{5}/.test(token) && /\p{L}/u.test(token));
      return isId && !AFTER_KIND.test(before) && !(BEFORE_KIND.test(after) && !/\d/.test(token));
    })?.[0];
  };
}

/** Whether a token looks like an id. A short product name, an amount with its unit and a date do not. */
function isCode(token: string): boolean {
  if (AMOUNT.test(token)) return false;
  return /^#\d{2,}|^[A-Z]{6}$/.test(token) || (token.length >= 5 && /\d/.test(token) && !/^\d+000$/.test(token));
}

function namesIn(turns: StoredTurn[], profile: Pick<Profile, "outsiders">): string[] {
  return turns.flatMap((turn) => {
    if (turn.speaker === "system") return [];
    const isCustomer = isCustomerTurn(turn, profile);
    const cued = (isCustomer ? GIVES_NAME : [ADDRESSES]).flatMap((cue) => [...turn.text.matchAll(cue)].map(([, name]) => name));
    return [...cued, isCustomer ? asText(turn.metadata?.name) : ""].flatMap((name) => words(name ?? ""));
  });
}
