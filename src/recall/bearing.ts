import { countPassages, sessionOfPassage } from "../store/passages.js";
import type { Store } from "../store/store.js";
import { counterOf, type Term } from "./terms.js";

/** A prompt asks in its opening. What follows is mostly pasted, and so are the words inside a long path or an address. */
const OPENING_CHARACTERS = 300;
const PASTED = 0.4;
const FEWEST_WORDS = 1.8;
const ENOUGH = 0.69;
/** Chance alone gives a longer prompt, and a larger store, more words in common. The bar rises by this power of each. */
const CHANCE = 0.15;
const FEW_RECORDS = 20;
const LATEST_PASSAGES = 2000;
const UNSEEN_SESSIONS = 5;

export interface Prompt {
  text: string;
  terms: Term[];
  scopes: string[] | undefined;
  /** How many records its scopes hold. */
  records: number;
}

/** How much each statement bears on a prompt, by the words that they share. From 1, it is worth the agent's attention. */
export async function bearingsOn(store: Store, prompt: Prompt, statements: string[]): Promise<number[]> {
  const count = counterOf(prompt.terms);
  const asked = askedWeights(prompt, count);
  const length = sum(prompt.terms.map(({ literal }, at) => (literal ? 0 : (asked[at] ?? 0))));
  const bar = ENOUGH * ((length + 2) * Math.max(FEW_RECORDS, prompt.records)) ** CHANCE;
  const shared = statements.map((statement) => {
    const { counts } = count(statement);
    const held = prompt.terms.flatMap((term, at) => (counts[at] && asked[at] ? { term, weight: asked[at] } : []));
    const told = sum(held.map(({ term }) => (term.literal ? 0 : term.telling)));
    return told >= FEWEST_WORDS && sum(held.map(({ weight }) => weight)) >= bar ? held : [];
  });
  // Most prompts leave nothing to look up.
  const special = await specialness(store, new Set(shared.flat().map(({ term }) => term)), prompt.scopes);
  return shared.map((held) => sum(held.map(({ term, weight }) => weight * (special.get(term) ?? 1))) / bar);
}

/** A path counts once more as a whole. Any other name counts only through its words. */
function askedWeights({ text, terms }: Prompt, count: ReturnType<typeof counterOf>): number[] {
  const opening = text.slice(0, OPENING_CHARACTERS);
  const prose = opening.split(/\s+/).filter((word) => word.split("/").length < 3);
  const [inOpening, inProse] = [count(opening).counts, count(prose.join(" ")).counts];
  return terms.map((term, at) => {
    if (term.literal) return Number(term.text.includes("/") && Boolean(inOpening[at]));
    return term.telling * (inProse[at] ? 1 : PASTED);
  });
}

/** From 1 down to 0 for a word that comes up in every conversation here, as a project's own name does. */
async function specialness(store: Store, terms: Set<Term>, scopes: string[] | undefined): Promise<Map<Term, number>> {
  const special = new Map<Term, number>();
  if (terms.size === 0) return special;
  const { sessions } = await countPassages(store, scopes);
  for (const term of terms) {
    const ids = await store.keywords.holding("passages", { terms: [term.text], scopes, limit: LATEST_PASSAGES });
    const holding = new Set(ids.map(sessionOfPassage)).size;
    // A list that stops short shows only some of the sessions, but so many passages make the word a common one.
    const share = Math.max(holding / (sessions + UNSEEN_SESSIONS), ids.length === LATEST_PASSAGES ? 0.5 : 0);
    special.set(term, Math.min(1, 1.25 * (1 - share)));
  }
  return special;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
