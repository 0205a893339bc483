import { countPassages, sessionOfPassage } from "../../store/sessions/passages.js";
import type { Store } from "../../store/store.js";
import { counterOf, type Term } from "../search/terms.js";

/** A prompt asks in the opening of its own words. What follows, what was pasted and the words inside a long path count less. */
const OPENING_CHARACTERS = 300;
const ELSEWHERE = 0.5;
const REPEATED = 1.3;
/** Two words, of which one may be an everyday one. */
export const FEWEST_WORDS = 1.4;
/** Chance alone gives a longer prompt more words in common, so a score is divided by this power of its length. */
const LENGTH_EFFECT = 0.45;
const LATEST_PASSAGES = 2000;
/** Shares are taken as if there were this many more sessions, which steadies them in a small store. */
const UNSEEN_SESSIONS = 5;

/** A word of a prompt. */
export interface Keyword {
  term: Term;
  weight: number;
  /** It stands in the opening of what the person typed. */
  asked: boolean;
}

/** Where a word was said before. */
export interface Usage {
  /** The ids of the latest passages that hold it. */
  passages: number[];
  /** Its inverse session frequency: from 1 down to 0 for a word of every conversation here, as a project's own name is. */
  rarity: number;
}

/** A prompt, read once for both records and past conversations. */
export interface Prompt {
  opening: string;
  keywords: Keyword[];
  /** The keywords that a text holds. */
  heldBy(text: string): Keyword[];
  /** Asks the index the first time only. */
  usageOf(keyword: Keyword): Promise<Usage>;
}

export async function readPrompt(store: Store, text: string, terms: Term[], scopes: string[] | undefined): Promise<Prompt> {
  // Most prompts are one line, which is not worth loading the paste detector for.
  const own = text.trim().includes("\n") ? (await import("../../text/pasted.js")).ownWords(text) : text;
  const opening = own.trim().slice(0, OPENING_CHARACTERS);
  const prose = opening.split(/\s+/).filter((word) => word.split("/").length < 3);
  const words = terms.filter(({ literal }) => !literal);
  const count = counterOf(words);
  const [inAll, inProse] = [count(text).counts, count(prose.join(" ")).counts];
  const keywords = words.map((term, at) => ({
    term,
    weight: term.informativeness * (inProse[at] ? 1 : ELSEWHERE) * ((inAll[at] ?? 0) > 1 ? REPEATED : 1),
    asked: Boolean(inProse[at]),
  }));
  let sessions: number | undefined;
  const usages = new Map<Keyword, Usage>();
  return {
    opening,
    keywords,
    heldBy(other) {
      const { counts } = count(other);
      return keywords.filter((_, at) => counts[at]);
    },
    async usageOf(keyword) {
      sessions ??= (await countPassages(store, scopes)).sessions;
      const usage = usages.get(keyword) ?? (await findUsage(store, keyword.term, scopes, sessions));
      usages.set(keyword, usage);
      return usage;
    },
  };
}

/** The summed weight and rarity of the words that a text shares with a prompt, over the prompt's length. 0 if it is under `least`. */
export async function relevanceOf(prompt: Prompt, text: string, least: number): Promise<number> {
  const held = prompt.heldBy(text);
  const length =
    (sum(prompt.keywords.map(({ term, asked }) => term.informativeness * (asked ? 1 : ELSEWHERE))) + 2) ** LENGTH_EFFECT;
  // Rarity can only lower a score, so most prompts need no look-up.
  if (sum(held.map(({ term }) => term.informativeness)) < FEWEST_WORDS || sum(held.map(({ weight }) => weight)) < least * length)
    return 0;
  let score = 0;
  for (const keyword of held) score += (keyword.weight * (await prompt.usageOf(keyword)).rarity) / length;
  return score >= least ? score : 0;
}

async function findUsage(store: Store, { text }: Term, scopes: string[] | undefined, sessions: number): Promise<Usage> {
  const passages = await store.keywords.holding("passages", { terms: [text], scopes, limit: LATEST_PASSAGES });
  const seen = new Set(passages.map(sessionOfPassage)).size / (sessions + UNSEEN_SESSIONS);
  // A list that stops short shows only some of the sessions, but so many passages make the word a common one.
  const share = Math.max(seen, passages.length === LATEST_PASSAGES ? 0.5 : 0);
  return { passages, rarity: Math.min(1, 1.25 * (1 - share)) };
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
