import { LIMITS } from "../../core/limits.js";
import { isCurrent, type MemoryRecord } from "../../core/record.js";
import { relationOf } from "../../curate/relation.js";
import { isHabit } from "../../learn/local/habits.js";
import { tidy } from "../../learn/local/rules.js";
import { isTentative, standsAlone } from "../../learn/local/standing-alone.js";
import { findRepeats, type Repeat as Request } from "../../learn/repeats.js";
import type { PlacedTurn } from "../../store/sessions/symptoms.js";
import { ownSentences } from "../../text/own-sentences.js";
import { type Stance, stanceOf } from "../../text/stance.js";
import { sharedCount, stems, words } from "../../text/words.js";

const CORRECTS =
  /^\W*(?:no[,.!]|nope\b|again\b|stop \w+ing\b|(?:please,? )?(?:don['’]?t|do not|never|always)\b)|\b(?:i (?:already |just )?(?:told|asked) you|(?:as|like) i (?:said|told)|i (?:already )?said|you keep|how many times|instead of|[,;] (?:not|never))\b|不要|别再|ないで/i;
const EXASPERATION =
  /^\W*(?:(?:no|nope|again|once more|please|(?:as |like )?i(?:['’]ve)? (?:already |just )?(?:said|told you|asked you)(?: before| already)?(?: to| that)?)\b[\s,.:!—-]*)+/i;
/** Unrelated tasks can make the same request by chance, so a request that matches no record must recur in this many sessions. */
const LEAST_ASKING_SESSIONS = 4;
/** A prompt of more characters than this that recurs word for word is taken as resent, and counts once. */
const RETYPED = 60;

/** What a person typed. */
export interface Prompt extends PlacedTurn {
  scope_id: string;
}

/** One thing that a person said, and each turn in which they said it, earliest first. */
export interface Repeat {
  text: string;
  scope_id: string;
  record: MemoryRecord | undefined;
  said: PlacedTurn[];
}

/**
 * Makes one group for each rule, from its evidence and from the corrections and recurring requests in `prompts` that say the same.
 * A correction or request that matches no rule gets a group of its own. The groups of retired or rejected rules are dropped.
 */
export function groupRepeats(rules: MemoryRecord[], prompts: Prompt[], projects: string[]): Repeat[] {
  const repeats = rules
    // A suggestion that was made from a recurring request is skipped: `findRepeats` below counts that request from the prompts.
    .filter((record) => !(record.status === "suggested" && isHabit(record)))
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .map((record): Repeat => {
      const said = record.evidence.filter(({ speaker }) => speaker === "user").map((item) => ({ ...item, text: item.quote }));
      return { text: record.body, scope_id: record.scope_id, record, said };
    });
  addCorrections(repeats, prompts);
  for (const project of projects)
    for (const request of findRepeats(prompts.filter(({ scope_id }) => scope_id === project)))
      addRequest(repeats, request, project);
  const texts = new Map(prompts.map((prompt) => [placeOf(prompt), prompt.text]));
  return repeats
    .filter(({ record }) => !record || rankOf(record) < RETIRED)
    .map((repeat) => ({
      ...repeat,
      text: repeat.text.replace(/ \(asked in \d+ sessions\)/, ""),
      said: saidAnew(repeat.said, texts),
    }));
}

const RETIRED = 3;

/** A statement that matches several records counts for the lowest rank: served rule, served habit, suggestion, retired. */
function rankOf(record: MemoryRecord): number {
  if (record.status === "archived" || record.valid_until !== null) return RETIRED;
  return isCurrent(record) ? Number(isHabit(record)) : 2;
}

function addCorrections(repeats: Repeat[], prompts: Prompt[]): void {
  const byTerm = new Map<string, { repeat: Repeat; stance: Stance; order: number }[]>();
  const index = (repeat: Repeat, stance: Stance, order: number): void => {
    const entry = { repeat, stance, order };
    for (const term of stance.terms) if (!byTerm.get(term)?.push(entry)) byTerm.set(term, [entry]);
  };
  for (const [order, repeat] of repeats.entries()) index(repeat, stanceOf(repeat.text), order);
  for (const { scope_id, ...prompt } of prompts) {
    for (const { text } of ownSentences(prompt.text)) {
      if (text.length > LIMITS.quoteCharacters || !CORRECTS.test(text)) continue;
      const statement = text.replace(EXASPERATION, "");
      const stance = stanceOf(statement);
      const near = [...new Set([...stance.terms].flatMap((term) => byTerm.get(term) ?? []))].sort((a, b) => a.order - b.order);
      const same = near.find((one) => holdsIn(one.repeat, scope_id) && relationOf(one.stance, stance) === "repeat");
      if (same) same.repeat.said.push({ ...prompt, text });
      else if (isClear(statement)) {
        const repeat = { text: tidy(statement), scope_id, record: undefined, said: [{ ...prompt, text }] };
        index(repeat, stance, repeats.push(repeat));
      }
    }
  }
}

function addRequest(repeats: Repeat[], { quotes, wordings, terms, sessions }: Request, scope_id: string): void {
  const said = wordings.map(({ quote, ...place }): PlacedTurn => ({ ...place, speaker: "user", text: quote }));
  const quoted = new Map(said.map((one) => [placeOf(one), one.text]));
  const isQuoted = (one: PlacedTurn): boolean =>
    quoted.has(placeOf(one)) && one.text.includes(quoted.get(placeOf(one)) as string);
  // One quote can hold several requests, so sharing a quote with a rule is not enough to count this request for it.
  // The rule's text must also hold the request's terms, or else two of the rule's quotes must.
  const denies = (text: string): boolean => terms.some((term) => stanceOf(text).denied.has(term));
  const namesIt = ({ text }: { text: string }): boolean =>
    sharedCount(new Set(terms), stems(text)) === terms.length && denies(text) === denies(quotes[0]?.quote ?? "");
  // Only a record's own evidence counts for that: requests that were added to it earlier would draw in unrelated ones.
  const ownQuotes = ({ record, said }: Repeat): { text: string }[] =>
    record?.evidence.flatMap(({ speaker, quote }) => (speaker === "user" ? { text: quote } : [])) ?? said;
  const covers = (one: Repeat): boolean => (one.said.some(isQuoted) && namesIt(one)) || ownQuotes(one).filter(namesIt).length > 1;
  const covering = repeats.find((one) => holdsIn(one, scope_id) && covers(one));
  const clear = quotes.filter(({ quote }) => isClear(quote) && !/\d/.test(quote));
  if (covering) covering.said.push(...said);
  else if (clear[0] && sessions >= LEAST_ASKING_SESSIONS && 2 * clear.length > sessions)
    repeats.push({ text: tidy(clear[0].quote), scope_id, record: undefined, said });
}

/** Each turn once, in order of time, without the prompts that were only sent again. */
function saidAnew(said: PlacedTurn[], prompts: Map<string, string>): PlacedTurn[] {
  const seen = new Set<string>();
  return said
    .toSorted((a, b) => (a.at ?? "").localeCompare(b.at ?? "") || a.turn - b.turn)
    .filter((one) => {
      const prompt = prompts.get(placeOf(one)) ?? one.text;
      // A prompt that is little more than the rule counts each time, even word for word: the person had to paste it again.
      const isResendable =
        prompt.length > RETYPED && (!prompts.has(placeOf(one)) || prompt.length > one.text.length + RETYPED / 2);
      const keys = [placeOf(one), ...(isResendable ? [words(prompt).join(" ")] : [])];
      const isNew = !keys.some((key) => seen.has(key));
      for (const key of keys) seen.add(key);
      return isNew;
    });
}

function isClear(statement: string): boolean {
  return standsAlone(statement) && !isTentative(statement);
}

function holdsIn({ scope_id, record }: Repeat, scope: string): boolean {
  return scope_id === scope || record?.scope_type === "user";
}

function placeOf({ session_key, turn }: Pick<PlacedTurn, "session_key" | "turn">): string {
  return `${session_key} ${turn}`;
}
