import { opensWithVerb } from "../../../text/verbs.js";
import { sharedCount, stem, stems } from "../../../text/words.js";

/** A clause's terms. `denied` are the terms that it negates. */
interface Clause {
  text: string;
  terms: Set<string>;
  denied: Set<string>;
}

const BOUNDARY = /[,;:()\n，。；、]|[.!?]+(?=\s|$)|\s[—–-]\s|\b(?:but|because|since|so|unless|otherwise)\b/i;
const DENIAL =
  /(\b(?:(?:never|not|dont) (?:forget|skip|omit)|never|not|no|dont|doesnt|cant|cannot|wont|shouldnt|isnt|arent|avoid(?:s|ed|ing)?|stop|without|nobody|nothing|instead of|rather than|away from|skip)\b|不要|不能|禁止|不用|别)/i;
const DOUBLE_DENIAL = /forget|(?<= )skip|omit/i;
/** Negations that apply to the words before them: "X is forbidden". */
const DENIES_SUBJECT =
  /\b(?:(?:is|are) (?:\w+ly )?(?:forbidden|banned|prohibited|disallowed|off[- ]limits|out|not|never|no longer)|(?:must|should|may) (?:not|never)|isnt|arent)\b|ないで|ません/i;
/** Two clauses have the same subject if they share this much of the shorter one's terms. */
const SAME_SUBJECT = 0.65;
/** Two clauses are the same sentence if they share this much of the longer one's terms. */
const SAME_WORDS = 0.8;
const OBLIGES = /\b(?:always|must|should|please|let['’]?s|we use|(?:have|has|need|needs|want you) to)\b/i;
/**
 * A later clause with a smaller share of the claim's terms is an aside and is not checked, since paraphrases often move its
 * negation without changing the sense.
 */
const MAIN_CLAUSE = 0.25;
/** "Why" complaints are ignored, as their polarity is inverted: "Why are you editing it?" means "do not edit it". */
const COMPLAINT = /\bwhy (?!not\b)[^.!?\n]{0,200}/gi;
const REMOVAL = /\b(?:remov|delet|drop|disabl|exclud|ban|scrap|ditch|replac|remain|leav)\w*|\b(?:rid of|less|fewer)\b/i;
/**
 * A condition is cut from its clause, which neither asserts nor forbids it. If the condition has a negation, the whole clause is
 * ignored, since a paraphrase may move that negation to the main part.
 */
const CONDITION = /\b(?:if|when|while|where|until)\b.*/i;
/** Phrases with a negation word that negate nothing: "no more than", "why not", "not always", "not only". */
const NO_DENIAL =
  /\b(?:no|not|never)\b(?=[^,.;]{0,40}\b(?:more|less|fewer|longer|later|larger) than\b)|\bwhy not\b|\b(?:not|dont|doesnt) always\b|\b(?:not|never|dont) (?:only|just|enough)\b/gi;
const EXCEPTION = /\bonly (?:if|when)\b/i;
const FILLER = new Set(["always", "please", "the", "a", "an", "we", "here"]);
const FRAMING = stems("always never ever use using dont must sure make ensure remember forget avoid stop instead rather without");

/**
 * The source clause that says the opposite of a main clause of the claim, unless another source clause agrees at least as well.
 */
export function contradiction(claim: string, sources: string[]): string | undefined {
  const said = sources.flatMap((source) => clausesOf(source.replace(COMPLAINT, "")));
  const clauses = clausesOf(claim);
  const length = clauses.reduce((sum, { terms }) => sum + terms.size, 0);
  for (const clause of clauses.filter(({ terms }, at) => at === 0 || terms.size >= MAIN_CLAUSE * length)) {
    const compared = said.map((source) => compare(clause, source)).sort((a, b) => b.shared - a.shared);
    const against = compared.find(({ flipped, close }) => flipped && close);
    if (against && !compared.some(({ flipped, shared }) => !flipped && shared >= against.shared)) return against.text;
  }
  return undefined;
}

/** `contradiction` for two wordings of a rule. It ignores "only if" and "only when": "never X" agrees with "X only when told". */
export function contradicts(claim: string, sources: string[]): boolean {
  const unexcepted = (text: string): string =>
    text
      .split(/(?<=[.;]) /)
      .filter((part) => !EXCEPTION.test(part))
      .join(" ");
  return contradiction(unexcepted(claim), sources.map(unexcepted)) !== undefined;
}

function compare(clause: Clause, source: Clause): { text: string; shared: number; flipped: boolean; close: boolean } {
  const shared = [...clause.terms].filter((term) => source.terms.has(term));
  const [fewer, more] = [clause.terms.size, source.terms.size].sort((a, b) => a - b) as [number, number];
  // Do not compare polarity if only one side speaks of removal: "remove the cache" and "no cache" agree.
  const isClear = REMOVAL.test(clause.text) === REMOVAL.test(source.text);
  // A source that only describes something ("wrapping the error breaks callers") does not contradict a claim that forbids it.
  const takesSides =
    shared.some((term) => source.denied.has(term)) ||
    opensWithVerb(source.text) ||
    OBLIGES.test(source.text) ||
    shared.length >= SAME_WORDS * more;
  return {
    text: source.text,
    shared: shared.length,
    flipped:
      isClear && takesSides && shared.length > 0 && shared.every((term) => clause.denied.has(term) !== source.denied.has(term)),
    close:
      shared.length >= SAME_SUBJECT * fewer && (2 * shared.length >= more || (shared.length >= 2 && shared.length === fewer)),
  };
}

/** Whether two texts have the same words, ignoring order and filler. Any other word may separate two rules: "before", "after". */
export function saysTheSame(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) => {
    const tokens = text.toLowerCase().match(/[\p{L}\p{N}_@+#]+/gu) ?? [];
    return new Set(tokens.filter((token) => !FILLER.has(token)).map(stem));
  }) as [Set<string>, Set<string>];
  return sharedCount(first, second) === Math.max(first.size, second.size) && !contradicts(a, [b]) && !contradicts(b, [a]);
}

function clausesOf(text: string): Clause[] {
  return text
    .replace(/n['’]t\b/gi, "nt")
    .replace(NO_DENIAL, " ")
    .split(BOUNDARY)
    .flatMap((part) => part.split(/\band (?=always|use|keep|do|never|dont|must|should)\b/i))
    .map((text) => {
      const condition = CONDITION.exec(text)?.[0] ?? "";
      const part = DENIAL.test(condition) ? "" : text.slice(0, text.length - condition.length);
      const clause = { text: part.trim(), terms: new Set<string>(), denied: new Set<string>() };
      const whole = DENIES_SUBJECT.test(part);
      let denying = whole;
      // `DENIAL` has a capture group, so the split leaves each negation at an odd index.
      for (const [at, piece] of (whole ? part.replace(DENIES_SUBJECT, " ") : part).split(DENIAL).entries()) {
        if (at % 2 === 1) denying = DOUBLE_DENIAL.test(piece) ? denying : !denying;
        else
          for (const term of termsOf(piece)) {
            if (denying && !clause.terms.has(term)) clause.denied.add(term);
            clause.terms.add(term);
          }
      }
      return clause;
    });
}

function termsOf(text: string): Set<string> {
  return new Set([...stems(text)].filter((term) => !FRAMING.has(term)));
}
