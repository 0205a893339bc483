import { LIMITS } from "../../core/limits.js";
import { oneLine } from "../../core/text.js";
import { ownSentences } from "../../text/own-sentences.js";
import type { Sentence } from "../../text/sentences.js";
import { hasUnparsedPeriod, withoutPeriod } from "../../text/time/periods.js";
import { opensWithVerb } from "../../text/verbs.js";
import { type Form, formOf } from "./grammar.js";
import { kindInOtherLanguage } from "./other-languages.js";
import { isPassing, standsAlone } from "./standing-alone.js";

/** A statement in a prompt that is worded as a rule and makes sense alone. */
export interface Rule extends Form {
  /** Word for word. */
  quote: string;
  body: string;
}

/** Words that tie a sentence to the turn before. */
const FILLER =
  /^(?:(?:oh|ah|uh+|hm+|ugh|and|also|but|so|plus|btw|by the way|fyi|ps|ok(?:ay)?|alright|well|yes|yeah|yep|actually|anyway|hey|sorry|thanks|please|pls|one more thing|heads[- ]up|just so you know|for the record|(?:as|like) i (?:said|told you)(?: before)?|i(?:['’]ve)? (?:already )?told you(?: before)?(?: to)?|remember(?=,))\b[\s,:;.!—–-]+|(?:no|nope|right|good|great|again|note|reminder|important)\s?[,:.!—–-]\s*|[*_\s]+)+/i;
/** Where a rule may start within a sentence, after the task or the reason that led to it. */
const JOINT =
  /(?:[,;:]| [—–-]+) (so |and |but )?| (so|and|but) (?=(?:please |you should |make sure (?:to |you ))?(?:always|never|from now on|don['’]?t ever) )/gi;
/** A sentence that opens with one of these is about a condition or a quotation, so its later clauses do not hold alone. */
const GOVERNS =
  /^(?:if|when|once|unless|until|for|in|on|while|suppose|assuming|imagine|(?:like|e\.?g)\b)|\b(?:says?|said|told|tells?|wrote|reads?|asked|saying|example|prompt|instruct\w*|so that|because|whether)\b|["“(]/i;
const GOES_ON =
  /^(?:because|otherwise|except|unless|the (?:only )?exception|the reason is)\b|^(?:因为|否则|除非|なぜなら|ただし)/i;
const INTRODUCES_RULES =
  /\b(?:rules?|conventions?|preferences?|remember|reminders?|decisions?|things|notes?|from now on|going forward)\b/i;
const PRIVATE = /\b[\w.+-]{1,40}@(?:gmail|yahoo|hotmail|outlook|icloud|proton)\b|\+\d[\d ()-]{8,20}\d/i;
const ORDINARY_WORD =
  /^(?:we|i|the|an?|all|never|always|don['’]?t|no|from|our|every|any|if|when\w*|before|after|just|let['’]?s|you|for|in|on|remember|going|moving|only) /;
const LONGEST = 300;
const DATED_POLICY: Form = { kind: "constraint", force: "policy" };

/** The rules that a person's prompt states in their own words. In a coding session, what is worded as a policy is a specification. */
export function rulesIn(prompt: string, hasPolicies = false, hasCustomer = false): Rule[] {
  const ruleOf = ({ text, under }: Sentence): { form: Form; from: number } | undefined => {
    // Under "write a README that says:" stands text to be written, and under "Requirements:" what one task must meet.
    if (text.length > LONGEST || (under !== "" && !INTRODUCES_RULES.test(under))) return undefined;
    // In a ticket "this customer" is clear enough. The stand-in has the same length, so that places in the sentence stay.
    return datedRuleIn(hasCustomer ? text.replace(/\bthis (?=customer|client|account)/gi, "each ") : text, hasPolicies);
  };
  const sentences = ownSentences(prompt, ruleOf);
  return sentences.flatMap((sentence, at) => {
    const found = ruleOf(sentence);
    if (!found) return [];
    const quote = prompt.slice(sentence.start + found.from, endOf(sentence, sentences[at + 1]));
    return PRIVATE.test(quote) ? [] : { ...found.form, quote, body: tidy(quote) };
  });
}

/** A sentence with a period is judged without it, and quoted whole. In a coding session the period must name a date. */
function datedRuleIn(sentence: string, hasPolicies: boolean): { form: Form; from: number } | undefined {
  const from = FILLER.exec(sentence)?.[0].length ?? 0;
  const undated = withoutPeriod(sentence.slice(from));
  const isDated = from + undated.length < sentence.length && (hasPolicies || !/\b\w+day\b/i.test(sentence));
  if (!isDated) {
    const found = ruleIn(sentence, hasPolicies);
    if (!found || isPassing(sentence)) return undefined;
    // Cut off from its limit, it would be served for ever.
    return hasUnparsedPeriod(sentence.slice(from)) ? { ...found, from } : found;
  }
  if (isPassing(undated)) return undefined;
  // A business that gives a statement a date means it as policy, though no other word says so.
  const form = ruleIn(undated, hasPolicies)?.form ?? (hasPolicies && isDatedPolicy(undated) ? DATED_POLICY : undefined);
  return form && { form, from };
}

function isDatedPolicy(undated: string): boolean {
  const setsTerms =
    opensWithVerb(undated) || /\b(?:costs?|free|fee|waived|limit|accepted|charged?|price|window)\b/i.test(undated);
  return setsTerms && !/\b(?:i|me|my|you|your|was|were)\b/i.test(undated) && standsAlone(undated);
}

function ruleIn(sentence: string, hasPolicies: boolean): { form: Form; from: number } | undefined {
  const from = FILLER.exec(sentence)?.[0].length ?? 0;
  const whole = sentence.slice(from);
  const kind = kindInOtherLanguage(whole);
  if (kind) return { form: { kind, force: "standing" }, from };

  const readings = [{ form: formOf(withoutEmphasis(whole), hasPolicies), from }];
  for (const { 0: joint, 1: word, 2: bare, index } of whole.matchAll(JOINT)) {
    if (GOVERNS.test(whole.slice(0, index))) break;
    // In "it is set but never read", the later clause has the first one's subject.
    if (/^(?:and|but)/i.test(word ?? bare ?? "") && /\b(?:is|are|was|were|been)\b/i.test(whole.slice(0, index))) continue;
    const next = from + index + joint.length;
    const start = next + (FILLER.exec(sentence.slice(next))?.[0].length ?? 0);
    const form = formOf(withoutEmphasis(sentence.slice(start)), hasPolicies);
    // What comes before "so" is the rule's reason, and often its subject.
    if (/so/i.test(word ?? bare ?? "")) readings.push({ form, from });
    readings.push({ form, from: start });
    // A rule that leans on the statement before it keeps that statement. A task before it is left behind.
    if (!word && !bare && joint.startsWith(",") && !opensWithVerb(whole)) readings.push({ form, from });
  }
  const clear = readings.flatMap(({ form, from }) => (form && standsAlone(sentence.slice(from)) ? { form, from } : []));
  return clear.find(({ form }) => form.force === "standing") ?? clear[0];
}

/** A rule takes in the next sentence where that gives its reason, its exception or its period. */
function endOf({ text, start, line }: Sentence, next: Sentence | undefined): number {
  const end = next ? next.start + next.text.length : 0;
  if (next?.line !== line || end - start > LIMITS.quoteCharacters) return start + text.length;
  const givesPeriod = withoutPeriod(`${text} ${next.text}`).length <= text.length;
  return givesPeriod || (GOES_ON.test(next.text) && !isPassing(next.text)) ? end : start + text.length;
}

function withoutEmphasis(text: string): string {
  return oneLine(text.replaceAll("**", ""));
}

/** A first word that may be a name, as pnpm or getUser, keeps its case. */
export function tidy(quote: string): string {
  const text = withoutEmphasis(quote).replace(/\.{2,}$/, ".");
  return opensWithVerb(text) || ORDINARY_WORD.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}
