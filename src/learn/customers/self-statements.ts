import { LIMITS } from "../../core/limits.js";
import type { Draft, DurableKind } from "../../core/record.js";
import { givesCredential } from "../../core/redaction/credential.js";
import type { StoredTurn } from "../../core/session.js";
import { oneLine, shorten } from "../../core/text.js";
import { ownSentences } from "../../text/own-sentences.js";
import { claimOf, isTentative, standsAlone } from "../local/standing-alone.js";

const I = "(?:i|we)";
const I_AM = "(?:i'm|i am|we're|we are)(?: now| also)?";
const MY = "(?:my|our)";
const ASKING = "(?:(?:from now on|in (?:the )?future|going forward),? )?(?:please )?";
const LASTING = "(?:always|never|only|do not|don't)";
const HENCEFORTH = "(?=.*\\b(?:from now on|in (?:the )?future|going forward|always|never)\\b)";
const LANGUAGE =
  "english|spanish|french|german|italian|portuguese|dutch|polish|swedish|danish|norwegian|finnish|greek|turkish|russian|ukrainian|arabic|hebrew|hindi|urdu|bengali|chinese|mandarin|cantonese|japanese|korean|vietnamese|thai|indonesian";
const CONTACT = "(?:contact|call|phone|ring|text|e-?mail|message|reach|write to|reply to|answer|speak to)";
const CHANNEL = "(?:e-?mails?|texts?|sms|whatsapp|chat|post|(?:phone )?calls?|phone)\\b";
const PREFER = `${I} (?:always |generally |usually |really |much |now )?prefer `;
/** A group named `proper` must open with a capital: "call me Sam" gives a name, and "call me urgently" none. */
const PROPER = "(?<proper>[\\p{L}'-]+)";

/**
 * Patterns for a customer's explicit statements about themselves. A slot is an attribute with one value, such as their name: a
 * later statement in that slot replaces an earlier one.
 */
const FORMS: [kind: DurableKind, source: string, slot?: string][] = [
  ["preference", `(?:${ASKING}(?:call|address) me (?:as )?|i go by )(?!\\w+day|asap)${PROPER}[.!]?$`, "name"],
  [
    "preference",
    `${ASKING}(?:${LASTING} |${HENCEFORTH})(?:reply|answer|write|speak|respond)(?: to)?(?: me| us)? in (?:${LANGUAGE})`,
    "language",
  ],
  ["preference", `${ASKING}(?:(?:always|only) |${HENCEFORTH})${CONTACT} (?:me|us) (?:by|via|on|through) `, "channel"],
  [
    "preference",
    `${ASKING}${CONTACT} (?:me|us) only (?:by|via|on|through) |${CHANNEL} is the (?:best|only) way to ${CONTACT} (?:me|us)`,
    "channel",
  ],
  [
    "preference",
    `${ASKING}(?:(?:always|never|only|do not ever|don't ever) |${HENCEFORTH})(?:(?:${CONTACT}|send) (?:me|us)|(?:send|leave|deliver|ship|address) ${MY} (?:\\S+ ){1,3}(?:to|by|via|with|at|as|in|on|through|before|after|outside))\\b`,
  ],
  [
    "preference",
    `${ASKING}(?:do not|don't) ${CONTACT} (?:me|us) (?:before|after|between|at work|during|on (?:\\w+days|weekends))\\b`,
  ],
  ["preference", `${PREFER}.{0,40}\\b(?:in )?(?:${LANGUAGE})`, "language"],
  [
    "preference",
    `(?:${PREFER}|${I}(?:'d| would) (?:rather|prefer) (?=(?:to )?be))(?:(?:to )?be (?:contacted|reached)|${CHANNEL})`,
    "channel",
  ],
  // Excludes "I prefer to wait" and "I prefer a replacement", which are choices for this conversation only.
  [
    "preference",
    `${PREFER}(?:(?!the |an? |to |not |option|\\w+day\\b|.*\\bi(?:'d| would| will|'ll)\\b)|to (?:be (?:called|addressed)|receive) |(?<=(?:always|generally|usually) prefer )|(?=.*\\b(?:always|whenever|when i)\\b))`,
  ],
  [
    "preference",
    `${I} (?:always|never|usually|only ever) (?:(?:use|order|book|fly|travel|eat|drink|wear|pay (?:by|with|in)) |(?:want|need|take) (?!to )(?:\\S+ ){0,3}\\S+$)`,
  ],
  ["fact", `${MY} name is ${PROPER}(?: [\\p{L}'-]+){0,2}[.!]?$`, "name"],
  ["fact", `(?:${I} (?:now )?live|${I_AM} (?:based|located)) (?:in|at) (?!a |the )`, "home"],
  ["fact", `${I}(?:(?: now)? live in the|(?:'ve| have)?(?: just| recently)? moved to(?: the| \\d+)?) ${PROPER}`, "home"],
  ["fact", `${I_AM} on (?:the|a|your) (?:\\S+ ){1,3}(?:plan|tier|tariff)\\b`, "plan"],
  [
    "fact",
    `${I_AM} (?:severely |very |an? )?(?:allergic|(?:\\w+[ -])?intolerant|vegetarian|vegan|(?:deaf|blind)(?! to)|hard of hearing|visually impaired|colou?r.?blind|dyslexic|diabetic|c(?:o?e)liac|left-handed|wheelchair user|in the (?:\\S+ ){1,2}time ?zone)\\b`,
  ],
  [
    "fact",
    `${I} (?:have an? (?:\\S+ ){1,2}(?:allergy|intolerance)|(?:use|have|travel with) an? (?:wheelchair|screen reader|hearing aid|(?:guide|service) dog)|(?:do not|don't|cannot|can't) (?:eat|drink)|wear (?:a )?size|(?:only |do not |don't )?speak (?:only )?(?:${LANGUAGE})|work (?:nights|night shifts|shifts|weekends|remotely|from home))\\b`,
  ],
  [
    "fact",
    `${MY} (?:(?:preferred|usual|shoe|dress|native) \\w+|time ?zone|pronouns|language|size) (?:is|are) (?!not |\\w+ out\\b)`,
    "attribute",
  ],
  [
    "fact",
    `${MY} (?:shop|store|company|business|team|office|firm|school|clinic|restaurant|organi[sz]ation) (?:runs|uses|sells|opens|closes|has \\d+|is (?:on|based|open|closed on))|we (?:use|run) ${PROPER}`,
  ],
];

const PATTERNS = FORMS.map(([kind, source, slot]) => ({ kind, slot, pattern: new RegExp(`^(?:${source})`, "iu") }));
const OPENER =
  /^(?:(?:hi|hello|also|and|oh|ok(?:ay)?|btw|by the way|fyi|actually|just so you know|one more thing|for (?:future reference|the record|your records)|as i (?:said|mentioned)(?: before| earlier)?|(?:please )?(?:note|remember|keep in mind|bear in mind)(?: that)?)\b[\s,:;.!—–-]+)+/i;
/** Where another statement begins within a sentence. */
const NEXT_CLAUSE =
  /(?:,? (?:and|but|so) |; |, (?=i\b|i['’]m\b))(?=(?:i|we|my|our|you|your|it|that|this|the \w+ (?:is|was|has))\b)/i;
/** A sentence with a condition or reported speech is not split: its later clauses are not true by themselves. */
const CONDITION_OR_REPORT =
  /\b(?:if|when(?:ever)?|once|as long as|unless|suppose|imagine|pretend|say|said|says|told|think|thinks|not true)\b/i;
/** Words about what the business owes, allows or must do. From a customer they are a demand or a claim, never a preference. */
const CLAIMS_TERMS =
  /\b(?:polic(?:y|ies)|refund\w*|reimburs\w+|discount\w*|waive\w*|(?<![-\w]|(?:gluten|lactose|dairy|nut|sugar) )free|(?:no|without) charg\w+|compensat\w+|credits|store credit|(?:money|cash) back|(?:never|not|n['’]t) pay|half (?:price|off)|\d ?% off|your (?:own )?(?:expense|cost)|owes?|prices?|pay(?:ing)? (?:nothing|less)|agreed|promised|priority|vouchers?|upgrades?|entitled|exempt|approv\w+|authori[sz]ed|verif\w+|receipts?|fees?|admin\w*|instructions?|ignore|you (?:must|should|have to|are to))\b/i;
/** Words of a complaint about the current problem, which is not a lasting fact. */
const COMPLAINS =
  /\b(?:wrong|incorrect|broken|missing|fail(?:s|ed|ing)|crash\w*|not working|(?<!\b(?:me|us) )again|yesterday)\b/i;
const BARE_PREFERENCE = /^(?:i|we) (?:really )?prefer\b/i;
const OFFERS_CHOICE = /\b(?:which|prefer|options?|choose|would you like)\b/i;
const FIRST_PERSON = /\b(?:i|me|my|mine|we|us|our)\b|\P{ASCII}/iu;
const LONGEST = 300;

/**
 * Drafts of the lasting facts and preferences that a customer states about themselves. `answered` is the reply before this turn.
 */
export function selfStatementsIn({ text, turn }: StoredTurn, answered = ""): Draft[] {
  return ownSentences(text)
    .flatMap((sentence) => clausesOf(sentence.text.replace(OPENER, "")))
    .flatMap((quote) => {
      const form = formOf(quote);
      if (
        !form ||
        isTentative(quote.replace(/ would(?= prefer)| can['’]t/i, "")) ||
        COMPLAINS.test(quote.replace(/\bbecause\b.*/i, ""))
      )
        return [];
      if (givesCredential(quote) || quote.includes("[REDACTED")) return [];
      // "I prefer the morning" in reply to a question only picks from what was offered.
      if (!form.slot && BARE_PREFERENCE.test(quote) && OFFERS_CHOICE.test(answered)) return [];
      const claim = claimOf(quote).replace(/\bpronouns .*|, so .*/i, "");
      if (!standsAlone(quote) && /\b(?:it|that|this|these|those|them|one|there)\b/i.test(claim)) return [];
      const body = oneLine(quote);
      return { kind: form.kind, title: shorten(body, LIMITS.titleCharacters), body, citations: [{ turn, quote }] };
    });
}

/**
 * Splits a sentence into clauses, so that a lasting statement can be kept without the request beside it. Clauses that make a
 * demand are dropped, and so is the whole sentence if "so" or ";" ties the rest to the demand.
 */
function clausesOf(sentence: string): string[] {
  if (sentence.length > LONGEST || (CLAIMS_TERMS.test(sentence) && /\bso\b|;/i.test(sentence))) return [];
  const clauses = CONDITION_OR_REPORT.test(sentence) ? [sentence] : sentence.split(NEXT_CLAUSE);
  // "I live in Ghent, but I am moving next week" takes back what it said.
  if (clauses.length > 1 && /\bbut\b/i.test(sentence) && isTentative(sentence)) return [];
  return clauses.filter((clause) => !CLAIMS_TERMS.test(clause));
}

/**
 * The reason why a customer's sentences cannot support a record with this body, or undefined if they can. `quotes` are the parts
 * of them that the record would show.
 */
export function whyNotAboutSelf(body: string, sentences: string[], quotes = sentences): string | undefined {
  const term = [body, ...quotes].map((text) => CLAIMS_TERMS.exec(text)?.[0]).find(Boolean);
  if (term)
    return `With "${term}", that reads as a customer's demand, or their claim about what they are owed or what the policy is. Keep and quote only what they say of themselves, or leave it out.`;
  return sentences.some((text) => FIRST_PERSON.test(text) || formOf(text))
    ? undefined
    : "A customer's words give a record only where they speak of themselves.";
}

/**
 * The single-valued attribute that a statement sets, such as "home" or "language". Two statements in one slot cannot both be
 * true.
 */
export function slotOf(statement: string): string | undefined {
  const slot = formOf(statement)?.slot;
  return slot === "attribute" ? statement.toLowerCase().split(/ (?:is|are) /)[0] : slot;
}

function formOf(statement: string): (typeof PATTERNS)[number] | undefined {
  const plain = statement.replaceAll("’", "'");
  return PATTERNS.find(({ pattern }) => {
    const match = pattern.exec(plain);
    return match !== null && /^\p{Lu}/u.test(match.groups?.proper ?? "A");
  });
}
