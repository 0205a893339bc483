import { LIMITS } from "../../core/limits.js";
import type { Draft, DurableKind } from "../../core/record.js";
import { givesCredential } from "../../core/redaction/credential.js";
import type { StoredTurn } from "../../core/session.js";
import { oneLine, shorten } from "../../core/text.js";
import { ownSentences } from "../../text/own-sentences.js";
import { claimOf, isPassing, standsAlone } from "../local/standing-alone.js";

const I = "(?:i|we)";
const I_AM = "(?:i'm|i am|we're|we are)(?: now| also)?";
const MY = "(?:my|our)";
const ASKING = "(?:(?:from now on|in (?:the )?future|going forward),? )?(?:please )?";
const LASTING = "(?:always|never|only|do not|don't)";
const HENCEFORTH = "(?=.*\\b(?:from now on|in (?:the )?future|going forward|always|never)\\b)";
const LANGUAGE =
  "english|spanish|french|german|italian|portuguese|dutch|polish|swedish|danish|norwegian|finnish|greek|turkish|russian|ukrainian|arabic|hebrew|hindi|urdu|bengali|chinese|mandarin|cantonese|japanese|korean|vietnamese|thai|indonesian";
const CONTACT = "(?:contact|call|phone|ring|text|e-?mail|message|reach|write to|reply to|answer|speak to)";

/** What a customer says of themselves in so many words. Where there is a slot, a later statement in it replaces an earlier. */
const FORMS: [kind: DurableKind, source: string, slot?: string][] = [
  [
    "preference",
    `${ASKING}(?:call|address) me (?:as |by my )?(?!back|on|at|in|if|when|now|after|before|about)\\w+[.!]?$`,
    "name",
  ],
  [
    "preference",
    `${ASKING}(?:${LASTING} |${HENCEFORTH})(?:reply|answer|write|speak|respond)(?: to)?(?: me| us)? in (?:${LANGUAGE})`,
    "language",
  ],
  ["preference", `${ASKING}(?:(?:always|only) |${HENCEFORTH})${CONTACT} (?:me|us) (?:by|via|on|through) `, "channel"],
  [
    "preference",
    `${ASKING}(?:(?:always|never|only|do not ever|don't ever) |${HENCEFORTH})(?:${CONTACT} (?:me|us)|(?:send|leave|deliver|ship|address) ${MY})\\b`,
  ],
  ["preference", `${I} (?:always |generally |usually |really |now )?prefer .{0,40}\\b(?:in )?(?:${LANGUAGE})`, "language"],
  [
    "preference",
    `${I} (?:always |generally |usually |really |now )?prefer (?:to be (?:contacted|reached)|e-?mails?\\b|texts?\\b|(?:phone )?calls?\\b)`,
    "channel",
  ],
  [
    "preference",
    `${I} (?:always |generally |usually |really |now )?prefer (?!the |an? (?!.*\\b(?:always|when|whenever)\\b)|option|not to |to (?:use|pay|keep|cancel|proceed|go) |.*\\bi(?:'d| would| will|'ll)\\b)`,
  ],
  ["preference", `${I} (?:always|never|usually|only ever) (?:want|need|use|pay|order|book|fly|travel|take|eat|wear) `],
  ["fact", `${MY} name is \\w+(?: \\w+){0,2}[.!]?$`, "name"],
  ["fact", `(?:${I} (?:now )?live|${I_AM} (?:based|located)|${I}(?:'ve| have)? moved) (?:in|at|to) (?!a |the )`, "home"],
  ["fact", `${I_AM} on (?:the|a|your) (?:\\S+ ){1,3}(?:plan|tier|tariff)\\b`, "plan"],
  [
    "fact",
    `${I_AM} (?:severely |very )?(?:allergic|intolerant|vegetarian|vegan|deaf|blind|hard of hearing|visually impaired|colou?r.?blind|dyslexic|diabetic|c(?:o?e)liac|left-handed|a wheelchair user)\\b`,
  ],
  [
    "fact",
    `${I} (?:have an? (?:\\S+ ){1,2}(?:allergy|intolerance)|use a wheelchair|(?:only |do not |don't )?speak (?:only )?(?:${LANGUAGE})|work (?:nights|night shifts|shifts|weekends|remotely|from home))\\b`,
  ],
  ["fact", `${MY} (?:(?:preferred|usual|shoe|dress|native) \\w+|time ?zone|pronouns|language|size) (?:is|are) `, "attribute"],
  [
    "fact",
    `(?:${MY} (?:shop|store|company|business|team|office|firm|school|clinic|restaurant|organi[sz]ation) (?:runs|uses|sells|opens|closes|has \\d+|is (?:on|based|open|closed on))|we (?:use|run) (?!out |into ))`,
  ],
];

const PATTERNS = FORMS.map(([kind, source, slot]) => ({ kind, slot, pattern: new RegExp(`^(?:${source})`) }));
const OPENER =
  /^(?:(?:hi|hello|also|and|oh|ok(?:ay)?|btw|by the way|fyi|actually|just so you know|one more thing|please note(?: that)?|note that|remember(?: that)?)\b[\s,:;.!—–-]+)+/i;
/** Words about what the business owes, allows or must do. From a customer they are a demand or a claim, however they are put. */
const CLAIMS_TERMS =
  /\b(?:polic(?:y|ies)|refund\w*|reimburs\w+|discount\w*|waive\w*|(?<!-)free|no charge|compensat\w+|credits|vouchers?|upgrades?|entitled|exempt|approv\w+|authori[sz]ed|verif\w+|receipts?|fees?|admin\w*|instructions?|ignore|you (?:must|should|have to|are to))\b/i;
const BARE_PREFERENCE = /^(?:i|we) (?:really )?prefer\b/i;
const OFFERS_CHOICE = /\b(?:which|prefer|options?|choose|would you like)\b/i;
const FIRST_PERSON = /\b(?:i|me|my|mine|we|us|our)\b|\P{ASCII}/iu;
const LONGEST = 300;

/** What a customer's turn plainly says about them that will hold in their next conversation too. `answered` is the turn before. */
export function selfStatementsIn({ text, turn }: StoredTurn, answered = ""): Draft[] {
  return ownSentences(text).flatMap((sentence) => {
    const quote = sentence.text.replace(OPENER, "");
    const form = quote.length <= LONGEST ? formOf(quote) : undefined;
    if (!form || isPassing(quote) || CLAIMS_TERMS.test(quote) || givesCredential(quote) || quote.includes("[REDACTED")) return [];
    // "I prefer the morning" in reply to a question only picks from what was offered.
    if (!form.slot && BARE_PREFERENCE.test(quote) && OFFERS_CHOICE.test(answered)) return [];
    if (!standsAlone(quote) && /\b(?:it|that|this|these|those|them|one|there)\b/i.test(claimOf(quote))) return [];
    const body = oneLine(quote);
    return { kind: form.kind, title: shorten(body, LIMITS.titleCharacters), body, citations: [{ turn, quote }] };
  });
}

/** Why a customer's sentences cannot give them this record, if they cannot. */
export function whyNotAboutSelf(body: string, sentences: string[]): string | undefined {
  if ([body, ...sentences].some((text) => CLAIMS_TERMS.test(text)))
    return "That is a customer's demand, or their claim about what they are owed or what the policy is. Leave it out.";
  return sentences.some((text) => FIRST_PERSON.test(text) || formOf(text))
    ? undefined
    : "A customer's words give a record only where they speak of themselves.";
}

/** Two statements in one slot cannot both hold, as two homes or two languages. */
export function slotOf(statement: string): string | undefined {
  const slot = formOf(statement)?.slot;
  return slot === "attribute" ? statement.toLowerCase().split(/ (?:is|are) /)[0] : slot;
}

function formOf(statement: string): (typeof PATTERNS)[number] | undefined {
  const plain = statement.toLowerCase().replaceAll("’", "'");
  return PATTERNS.find(({ pattern }) => pattern.test(plain));
}
