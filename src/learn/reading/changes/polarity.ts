import { opensWithVerb } from "../../../text/verbs.js";
import { sharedCount, stem, stems } from "../../../text/words.js";

/** A clause's terms, and those of them that it forbids or sets aside. */
interface Clause {
  text: string;
  terms: Set<string>;
  denied: Set<string>;
}

const BOUNDARY = /[,;:()\n，。；、]|[.!?]+(?=\s|$)|\s[—–-]\s|\b(?:but|because|since|so|unless|otherwise)\b/i;
const DENIAL =
  /(\b(?:(?:never|not|dont) (?:forget|skip|omit)|never|not|no|dont|doesnt|cant|cannot|wont|shouldnt|isnt|arent|avoid(?:s|ed|ing)?|stop|without|nobody|nothing|instead of|rather than|away from|skip)\b|不要|不能|禁止|不用|别)/i;
const DOUBLE_DENIAL = /forget|(?<= )skip|omit/i;
/** These deny the words before them. */
const DENIES_SUBJECT =
  /\b(?:(?:is|are) (?:\w+ly )?(?:forbidden|banned|prohibited|disallowed|off[- ]limits|out|not|never|no longer)|(?:must|should|may) (?:not|never)|isnt|arent)\b|ないで|ません/i;
/** The share of the shorter clause's terms that two must have in common to be about one thing. */
const SAME_SUBJECT = 0.65;
/** The share of the longer one's terms at which they are the same sentence. */
const SAME_WORDS = 0.8;
const OBLIGES = /\b(?:always|must|should|please|let['’]?s|we use|(?:have|has|need|needs|want you) to)\b/i;
/** A clause with a smaller share of a claim's terms is an aside, in which a denial often moves without changing the sense. */
const MAIN_CLAUSE = 0.25;
/** "Why are you editing it?" forbids what it asserts, and "Why is it not linted?" asks for what it denies. */
const COMPLAINT = /\bwhy (?!not\b)[^.!?\n]{0,200}/gi;
const REMOVAL = /\b(?:remov|delet|drop|disabl|exclud|ban|scrap|ditch|replac|remain|leav)\w*|\b(?:rid of|less|fewer)\b/i;
/** What a condition holds, its sentence neither asserts nor forbids; and a denial there may stand for one in the sentence. */
const CONDITION = /\b(?:if|when|while|where|until)\b.*/i;
/** These have a denial's words and not its sense: a limit, a suggestion, a complaint, an addition. */
const NO_DENIAL =
  /\b(?:no|not|never)\b(?=[^,.;]{0,40}\b(?:more|less|fewer|longer|later|larger) than\b)|\bwhy not\b|\b(?:not|dont|doesnt) always\b|\b(?:not|never|dont) (?:only|just|enough)\b/gi;
const EXCEPTION = /\bonly (?:if|when)\b/i;
const FILLER = new Set(["always", "please", "the", "a", "an", "we", "here"]);
const FRAMING = stems("always never ever use using dont must sure make ensure remember forget avoid stop instead rather without");

/** The clause of the sources that says the opposite of a main clause of the claim, unless another agrees with it. */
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

/** The same for two wordings of one rule, where "never X" and "X only when told" agree. */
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
  // "Remove the cache" and "no cache" agree, though only one of them has a denial.
  const isClear = REMOVAL.test(clause.text) === REMOVAL.test(source.text);
  // What a source only describes ("wrapping the error breaks callers") a claim may well forbid.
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

/** The same words, but for their order and framing. Any other word may be all that tells two rules apart: "before" and "after". */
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
      // The split keeps each denial, at the odd places.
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
