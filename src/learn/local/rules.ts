import { LIMITS } from "../../core/limits.js";
import { oneLine } from "../../core/text.js";
import { ownSentences } from "../../text/own-sentences.js";
import type { Sentence } from "../../text/sentences.js";
import { hasUnparsedPeriod, withoutPeriod } from "../../text/time/periods.js";
import { opensWithVerb } from "../../text/verbs.js";
import { type Form, formOf } from "./grammar.js";
import { kindInOtherLanguage } from "./other-languages.js";
import { isTentative, standsAlone } from "./standing-alone.js";

/** A statement in a prompt that is worded as a rule and makes sense alone. */
export interface Rule extends Form {
  /** Word for word. */
  quote: string;
  body: string;
}

/** Opening words that are not part of the rule, such as "ok", "also" and "by the way". */
const FILLER =
  /^(?:(?:oh|ah|uh+|hm+|ugh|and|also|but|so|plus|btw|by the way|fyi|ps|ok(?:ay)?|alright|well|yes|yeah|yep|actually|anyway|hey|sorry|thanks|please|pls|one more thing|heads[- ]up|just so you know|for the record|(?:as|like) i (?:said|told you)(?: before)?|i(?:['’]ve)? (?:already )?told you(?: before)?(?: to)?|remember(?=,))\b[\s,:;.!—–-]+|(?:no|nope|right|good|great|again|note|reminder|important)\s?[,:.!—–-]\s*|[*_\s]+)+/i;
/** Where a rule may start within a sentence, after the task or the reason that led to it. */
const CLAUSE_BREAK =
  /(?:[,;:]| [—–-]+) (so |and |but )?| (so|and|but) (?=(?:please |you should |make sure (?:to |you ))?(?:always|never|from now on|don['’]?t ever) )/gi;
/** Marks of a condition, an example or reported speech. The clauses after one of them are not rules by themselves. */
const CONDITION_OR_REPORT =
  /^(?:if|when|once|unless|until|for|in|on|while|suppose|assuming|imagine|(?:like|e\.?g)\b)|\b(?:says?|said|told|tells?|wrote|reads?|asked|saying|example|prompt|instruct\w*|so that|because|whether)\b|["“(]/i;
const REASON_OR_EXCEPTION =
  /^(?:because|otherwise|except|unless|the (?:only )?exception|the reason is)\b|^(?:因为|否则|除非|なぜなら|ただし)/i;
const INTRODUCES_RULES =
  /\b(?:rules?|conventions?|preferences?|remember|reminders?|decisions?|things|notes?|from now on|going forward)\b/i;
const PRIVATE = /\b[\w.+-]{1,40}@(?:gmail|yahoo|hotmail|outlook|icloud|proton)\b|\+\d[\d ()-]{8,20}\d/i;
const ORDINARY_WORD =
  /^(?:we|i|the|an?|all|never|always|don['’]?t|no|from|our|every|any|if|when\w*|before|after|just|let['’]?s|you|for|in|on|remember|going|moving|only) /;
const LONGEST = 300;
const DATED_POLICY: Form = { kind: "constraint", force: "policy" };

/**
 * The rules that a person states in their own words in a prompt. `hasPolicies` also accepts policy wording; it is false for
 * coding sessions, where such wording specifies a feature.
 */
export function rulesIn(prompt: string, hasPolicies = false, hasCustomer = false): Rule[] {
  const ruleOf = ({ text, under }: Sentence): { form: Form; from: number } | undefined => {
    // Skip what follows a lead-in such as "write a README that says:" or "Requirements:", which is content for one task.
    if (text.length > LONGEST || (under !== "" && !INTRODUCES_RULES.test(under))) return undefined;
    // In a ticket, "this customer" is not an unclear reference. "each " is as long as "this ", so offsets stay valid.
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

/**
 * Like `ruleIn`, but matches a sentence without its date range ("until 1 March"), which stays in the quote. In a coding session a
 * weekday does not count as a date.
 */
function datedRuleIn(sentence: string, hasPolicies: boolean): { form: Form; from: number } | undefined {
  const from = FILLER.exec(sentence)?.[0].length ?? 0;
  const undated = withoutPeriod(sentence.slice(from));
  const isDated = from + undated.length < sentence.length && (hasPolicies || !/\b\w+day\b/i.test(sentence));
  if (!isDated) {
    const found = ruleIn(sentence, hasPolicies);
    if (!found || isTentative(sentence)) return undefined;
    // Quote the whole sentence: a rule that was cut off from its time limit would be served for ever.
    return hasUnparsedPeriod(sentence.slice(from)) ? { ...found, from } : found;
  }
  if (isTentative(undated)) return undefined;
  // Outside coding, a dated statement that sets terms is a policy even if no pattern in the grammar matches it.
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

  const candidates = [{ form: formOf(withoutEmphasis(whole), hasPolicies), from }];
  for (const { 0: separator, 1: word, 2: bare, index } of whole.matchAll(CLAUSE_BREAK)) {
    if (CONDITION_OR_REPORT.test(whole.slice(0, index))) break;
    // In "it is set but never read", the later clause has the first one's subject.
    if (/^(?:and|but)/i.test(word ?? bare ?? "") && /\b(?:is|are|was|were|been)\b/i.test(whole.slice(0, index))) continue;
    const next = from + index + separator.length;
    const start = next + (FILLER.exec(sentence.slice(next))?.[0].length ?? 0);
    const form = formOf(withoutEmphasis(sentence.slice(start)), hasPolicies);
    // What comes before "so" is the rule's reason, and often its subject.
    if (/so/i.test(word ?? bare ?? "")) candidates.push({ form, from });
    candidates.push({ form, from: start });
    // Also try the whole sentence, in case the rule refers to the statement before the comma. Not if that part is a task.
    if (!word && !bare && separator.startsWith(",") && !opensWithVerb(whole)) candidates.push({ form, from });
  }
  const clear = candidates.flatMap(({ form, from }) => (form && standsAlone(sentence.slice(from)) ? { form, from } : []));
  return clear.find(({ form }) => form.force === "standing") ?? clear[0];
}

/** The offset at which a rule's quote ends. It includes the next sentence if that gives the rule's reason, exception or dates. */
function endOf({ text, start, line }: Sentence, next: Sentence | undefined): number {
  const end = next ? next.start + next.text.length : 0;
  if (next?.line !== line || end - start > LIMITS.quoteCharacters) return start + text.length;
  const givesPeriod = withoutPeriod(`${text} ${next.text}`).length <= text.length;
  return givesPeriod || (REASON_OR_EXCEPTION.test(next.text) && !isTentative(next.text)) ? end : start + text.length;
}

function withoutEmphasis(text: string): string {
  return oneLine(text.replaceAll("**", ""));
}

/** Turns a quote into a record's body. The first word is capitalised unless it may be a name, such as pnpm or getUser. */
export function tidy(quote: string): string {
  const text = withoutEmphasis(quote).replace(/\.{2,}$/, ".");
  return opensWithVerb(text) || ORDINARY_WORD.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}
