import { stems, words } from "../text/words.js";
import { type Request, requestsIn } from "./requests.js";

export interface Prompt {
  session_key: number;
  turn: number;
  text: string;
  at: string | null;
}

export interface RepeatQuote extends Omit<Prompt, "text"> {
  /** Word for word from that turn. */
  quote: string;
}

/** A request that people made in several sessions. */
export interface Repeat {
  /** The most typical wording, which is the first quote. */
  text: string;
  /** The stems that all its wordings share. */
  terms: string[];
  sessions: number;
  /** The sessions in which it followed other text in a prompt. Habits are appended to tasks in this way, so these rank higher. */
  asTail: number;
  /** One for each session, most typical first. */
  quotes: RepeatQuote[];
  /** Every occurrence of the request, most typical first. */
  wordings: RepeatQuote[];
}

type RequestInPrompt = Request & { prompt: Prompt };

/** A request that recurs with the same text around it, in a prompt longer than this, is a resent copy and counts only once. */
const RESENT_CHARACTERS = 60;
/** The least similarity (Dice coefficient of terms) that a wording must have with the other wordings of its request. */
const LEAST_SIMILARITY = 0.3;

/** Words that occur in any task. A request made only of these says nothing about the project's conventions. */
const ROUTINE = stems(
  `commit push pull merge continue resume proceed go ahead try retry check look take see read show tell give let know fix address
  resolve implement make create open add update change apply run start work use get keep help think explain investigate analyze analyse
  debug find issue problem bug error task plan step next one thing way everything ensure sure need want pr file code comment good
  well thanks yet back left last latest current following first second done
  come ask 修正 確認 調査 内容 原因 以下`,
);

/** The requests that recur across sessions, most frequent first. Apart from sorting, it takes time linear in the prompts. */
export function findRepeats(prompts: Prompt[]): Repeat[] {
  const said = withoutTypos(distinctRequests(prompts));
  const byPair = new Map<string, RequestInPrompt[]>();
  for (const one of said) {
    for (const pair of pairsOf(one.terms)) {
      const key = `${pair} ${one.denies}`;
      if (!byPair.get(key)?.push(one)) byPair.set(key, [one]);
    }
  }

  const ranked = [...byPair].map(([pair, candidates]) => ({ pair, candidates, sessions: sessionsOf(candidates) }));
  const taken = new Set<RequestInPrompt>();
  const repeats: Repeat[] = [];
  for (const { pair, candidates } of ranked.filter(({ sessions }) => sessions > 1).sort((a, b) => b.sessions - a.sessions)) {
    const terms = pair.split(" ", 2);
    const members = mostTypicalFirst(candidates.filter((one) => !taken.has(one)));
    if (sessionsOf(members) < 2) continue;
    for (const one of members) taken.add(one);
    repeats.push(repeatOf(terms, members));
  }
  return repeats.sort((a, b) => b.sessions + b.asTail - a.sessions - a.asTail);
}

/** Whether a request in `latest` recurs in `all`. For speed, it parses only the prompts that may contain the request's words. */
export function recursIn(latest: Prompt[], all: Prompt[]): boolean {
  const pairs = latest.flatMap(({ text }) => requestsIn(text).flatMap(({ terms }) => pairsOf(terms)));
  const beginnings = pairs.map((pair) => pair.split(" ").map((term) => term.slice(0, 3)));
  const alike = all.filter((prompt) => {
    const text = prompt.text.toLowerCase();
    return latest.includes(prompt) || beginnings.some((both) => both.every((beginning) => text.includes(beginning)));
  });
  const isLatest = ({ session_key, turn }: RepeatQuote): boolean =>
    latest.some((prompt) => prompt.session_key === session_key && prompt.turn === turn);
  return pairs.length > 0 && findRepeats(alike).some(({ wordings }) => wordings.some(isLatest));
}

/** The requests in these prompts, without the copies from a prompt or a template that was sent again. */
function distinctRequests(prompts: Prompt[]): RequestInPrompt[] {
  const seen = new Set<string>();
  return prompts.flatMap((prompt) =>
    requestsIn(prompt.text).flatMap((request) => {
      const from = Math.max(
        0,
        Math.min(request.start - RESENT_CHARACTERS / 2, prompt.text.length - request.quote.length - RESENT_CHARACTERS),
      );
      const context = words(prompt.text.slice(from, from + request.quote.length + RESENT_CHARACTERS)).join(" ");
      const key = `${request.quote}\n${context}`;
      if (prompt.text.length > RESENT_CHARACTERS && seen.has(key)) return [];
      seen.add(key);
      return { ...request, prompt };
    }),
  );
}

/**
 * Corrects typos: replaces a rare term with a commoner one that is one letter away, and splits two terms that were run together.
 */
function withoutTypos(said: RequestInPrompt[]): RequestInPrompt[] {
  const counts = new Map<string, number>();
  const joined = new Map<string, string[]>();
  for (const { terms } of said) {
    for (const [at, term] of terms.entries()) {
      counts.set(term, (counts.get(term) ?? 0) + 1);
      // A stem may have lost the e that the word has inside a compound.
      if (at > 0) for (const link of ["", "e"]) joined.set(terms[at - 1] + link + term.slice(0, 3), terms.slice(at - 1, at + 1));
    }
  }
  const spellings = new Map<string, string[]>();
  const byDeletion = new Map<string, string>();
  for (const [term, count] of [...counts].sort((a, b) => b[1] - a[1])) {
    const variants = term.length >= 6 ? [term, ...[...term].map((_, at) => term.slice(0, at) + term.slice(at + 1))] : [];
    const commoner = variants.map((variant) => byDeletion.get(variant)).find((other) => other && other[0] === term[0]);
    const parts = term.length >= 8 ? [term, term.slice(0, -1)].map((key) => joined.get(key)).find(Boolean) : undefined;
    if (parts) spellings.set(term, parts);
    else if (commoner && count <= 2 && count < (counts.get(commoner) ?? 0)) spellings.set(term, [commoner]);
    else for (const variant of variants) if (!byDeletion.has(variant)) byDeletion.set(variant, term);
  }
  return said.map((one) => ({ ...one, terms: [...new Set(one.terms.flatMap((term) => spellings.get(term) ?? term))] }));
}

/** Terms that stand next to each other or one apart, in either order. */
function pairsOf(terms: string[]): string[] {
  const pairs = terms.flatMap((term, at) => terms.slice(at + 1, at + 3).map((other) => [term, other].sort()));
  // A pair with a routine word, as in "fix the parser", only names a subject. It counts only in a request of up to three terms.
  const specificTerms = (pair: string[]): number => pair.filter((term) => !ROUTINE.has(term)).length;
  return pairs.filter((pair) => specificTerms(pair) >= (terms.length <= 3 ? 1 : 2)).map((pair) => pair.join(" "));
}

/** Sorts wordings by their similarity to the others (Dice coefficient), and drops those that only mention the same subject. */
function mostTypicalFirst(candidates: RequestInPrompt[]): RequestInPrompt[] {
  const counts = new Map<string, number>();
  for (const { terms } of candidates) for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  const total = candidates.reduce((sum, { terms }) => sum + terms.length, 0);
  const scored = candidates.map((one) => {
    const shared = one.terms.reduce((sum, term) => sum + (counts.get(term) ?? 1) - 1, 0);
    return { one, dice: (2 * shared) / (one.terms.length * (candidates.length - 2) + total) };
  });
  // A small group can share a pair of words by chance, so it needs a higher similarity.
  const floor = LEAST_SIMILARITY + 0.8 / candidates.length;
  return scored
    .flatMap((entry) => (entry.dice >= floor ? entry : []))
    .sort((a, b) => b.dice - a.dice)
    .map(({ one }) => one);
}

function repeatOf(terms: string[], members: RequestInPrompt[]): Repeat {
  const wordings = members.map(({ prompt: { session_key, turn, at }, quote }) => ({ session_key, turn, at, quote }));
  const bySession = new Map<number, RepeatQuote>();
  for (const wording of wordings) if (!bySession.has(wording.session_key)) bySession.set(wording.session_key, wording);
  const quotes = [...bySession.values()];
  const asTail = sessionsOf(members.filter(({ isTail }) => isTail));
  return { text: quotes[0]?.quote ?? "", terms, sessions: quotes.length, asTail, quotes, wordings };
}

function sessionsOf(said: RequestInPrompt[]): number {
  return new Set(said.map(({ prompt }) => prompt.session_key)).size;
}
