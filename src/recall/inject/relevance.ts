import { countPassages, sessionOfPassage } from "../../store/sessions/passages.js";
import type { Store } from "../../store/store.js";
import { counterOf, type Term } from "../search/terms.js";

/**
 * The request is usually in the first characters that the person typed. Later text, pasted text and the words inside a long path
 * have their weight multiplied by `OUTSIDE_OPENING`.
 */
const OPENING_CHARACTERS = 300;
const OUTSIDE_OPENING = 0.5;
const REPEATED = 1.3;
/** The minimum summed informativeness of the shared words: that of two words, one of which may be an everyday word. */
export const FEWEST_WORDS = 1.4;
/** A longer prompt shares more words with any text by chance, so a score is divided by the prompt's length to this power. */
const LENGTH_EFFECT = 0.45;
const LATEST_PASSAGES = 2000;
/** Smoothing for a small store: a word's session frequency is computed as if there were this many more sessions. */
const UNSEEN_SESSIONS = 5;

/** A word of a prompt. */
export interface Keyword {
  term: Term;
  weight: number;
  /** The word is in the opening of the person's own text. */
  asked: boolean;
}

/** Where a word was said before. */
export interface Usage {
  /** The ids of the latest passages that hold it. */
  passages: number[];
  /** Inverse session frequency: 1 for a rare word, falling towards 0 for one in every session, such as the project's name. */
  rarity: number;
}

/** A parsed prompt, shared by the recall of records and of past conversations. */
export interface Prompt {
  opening: string;
  keywords: Keyword[];
  /** The prompt's keywords that occur in `text`. */
  heldBy(text: string): Keyword[];
  /** Cached: the index is queried once for each keyword. */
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
    weight: term.informativeness * (inProse[at] ? 1 : OUTSIDE_OPENING) * ((inAll[at] ?? 0) > 1 ? REPEATED : 1),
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

/**
 * A text's relevance to a prompt: the sum of weight × rarity over their shared words, normalised by the prompt's length. Returns
 * 0 if that is below `least`.
 */
export async function relevanceOf(prompt: Prompt, text: string, least: number): Promise<number> {
  const held = prompt.heldBy(text);
  const length =
    (sum(prompt.keywords.map(({ term, asked }) => term.informativeness * (asked ? 1 : OUTSIDE_OPENING))) + 2) ** LENGTH_EFFECT;
  // Rarity is at most 1, so a text that falls short without it can be rejected with no index look-up.
  if (sum(held.map(({ term }) => term.informativeness)) < FEWEST_WORDS || sum(held.map(({ weight }) => weight)) < least * length)
    return 0;
  let score = 0;
  for (const keyword of held) score += (keyword.weight * (await prompt.usageOf(keyword)).rarity) / length;
  return score >= least ? score : 0;
}

async function findUsage(store: Store, { text }: Term, scopes: string[] | undefined, sessions: number): Promise<Usage> {
  const passages = await store.keywords.holding("passages", { terms: [text], scopes, limit: LATEST_PASSAGES });
  const seen = new Set(passages.map(sessionOfPassage)).size / (sessions + UNSEEN_SESSIONS);
  // A list cut off at the limit undercounts the sessions, but a word in that many passages is common anyway.
  const share = Math.max(seen, passages.length === LATEST_PASSAGES ? 0.5 : 0);
  return { passages, rarity: Math.min(1, 1.25 * (1 - share)) };
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
