import { partitionsInView } from "../../store/customers.js";
import {
  citationsOf,
  countPassages,
  idsAtPlace,
  isByPerson,
  type Passage,
  type PassageFilter,
  placeOfPassage,
  readPassages,
  sessionOfPassage,
  sessionsMeeting,
} from "../../store/sessions/passages.js";
import type { Store } from "../../store/store.js";
import { cosineFloor, overWordFloor } from "./floor.js";
import { highest, lookUp, matcherOf } from "./keywords.js";
import { closeness, freshness } from "./period.js";
import type { Question } from "./question.js";
import type { Candidate, Signals } from "./rank.js";
import { matchSessions } from "./session-match.js";
import { surroundingsOf } from "./surroundings.js";

const BY_WORDS = 100;
const BY_MEANING = 40;
const NEAREST = 300;
/**
 * The offsets of the neighbours to read around the `best` top passages. An answer often lacks the question's words, and mostly
 * comes after the passage that has them.
 */
const WIDE = { best: 3, steps: [-3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8] };
const NARROW = { best: 10, steps: [-1, 1] };
/** In the shortlist, a session's passages beyond this many rank after those of all other sessions. */
const MOST_PER_SESSION = 12;
const USUAL_CHARACTERS = 400;
const SENTENCE_CHARACTERS = 80;
const SHORTEST_REPLY = 30;
const FIRST_PERSON = /\b(?:I|my|we|our)\b/gi;

/** The candidate passages for a question, each with the signals that rank it. */
export async function findPassages(store: Store, question: Question, filter: PassageFilter): Promise<Candidate<Passage>[]> {
  const { since, until } = filter;
  const totals = await countPassages(store, filter.scopes);
  if (totals.passages === 0) return [];
  const scopes = await partitionsInView(store, "passages", filter.scopes);
  const allowed = filter.agent || since || until ? await sessionsMeeting(store, filter) : undefined;
  const accepts = (id: number): boolean => !allowed || allowed.has(sessionOfPassage(id));

  const { terms, weights } = await lookUp(store, "passages", question.terms, scopes, totals.passages);
  const sessions = await matchSessions(store, terms, totals, accepts);
  const best = shortlist(weights, sessions, accepts);
  const byWords = [...best, ...neighbours(best, WIDE), ...neighbours(best, NARROW)];
  const vector = question.meaning?.vector;
  const cosines = vector
    ? await store.vectors.similar("passages", { vector, scopes, limit: NEAREST, accepts, also: byWords })
    : new Map<number, number>();
  const nearest = highest(cosines, BY_MEANING);

  const read = await readPassages(store, [...new Set([...byWords, ...nearest, ...neighbours(nearest, WIDE)])]);
  const passages = read.filter(({ dated }) => (!since || dated >= since) && (!until || dated <= until));
  const match = matcherOf(terms, USUAL_CHARACTERS);
  const citations = await citationsOf(store, passages, question.askedAt);
  const floor = cosineFloor(question, totals.passages);
  const meanings = meaningsOf(cosines);
  const matched = passages.map((passage) => ({ passage, words: match(passage.text) }));
  const raised = new Map<number, number>();
  for (const { passage, words } of matched.filter(({ passage }) => isByPerson(passage.id)))
    raised.set(sessionOfPassage(passage.id), Math.max(words.score, raised.get(sessionOfPassage(passage.id)) ?? 0));
  return matched.map(({ passage, words }) => {
    const { id, dated, text } = passage;
    const session = sessionOfPassage(id);
    const [around, cosine] = [surroundingsOf(id, terms), cosines.get(id)];
    const cited = citations.filter((one) => one.session_key === session && one.turn === passage.turn && text.includes(one.quote));
    const ended = cited.filter(({ lapsed }) => lapsed);
    // A reply such as "Done." gets no credit for the matches in its neighbours.
    const saysSomething = words.told > 0 || cited.length > 0 || text.length >= SHORTEST_REPLY;
    const signals = {
      words: words.score,
      coverage: words.coverage,
      pairs: words.pairs,
      around: around.coverage,
      session: sessions.get(session) ?? 0,
      raised: raised.get(session) ?? 0,
      person: Number(isByPerson(id)),
      firsthand: isByPerson(id) ? Math.min(1, (text.match(FIRST_PERSON)?.length ?? 0) / 3) : 0,
      sentence: Math.min(1, text.length / SENTENCE_CHARACTERS),
      substance: Math.min(1, text.length / USUAL_CHARACTERS),
      states: Number(!/[?？]$/.test(text)),
      cited: Number(cited.length > ended.length),
      period: closeness(dated, question.period),
      fresh: freshness(dated, question.askedAt),
      ...meanings(id, words.coverage),
    };
    return {
      item: passage,
      group: session,
      signals,
      records: cited.map(({ record_key }) => record_key),
      superseded: ended.length > 0,
      // `around` comes from id lists, which omit old passages for a common term, so the text's own overlap may be higher.
      byWords: Math.max(overWordFloor(words, totals.passages), saysSomething ? overWordFloor(around, totals.passages) : 0),
      byMeaning: cosine && cosine / floor,
    };
  });
}

/** The ids of the passages most worth reading, judged from keyword weights alone, best first. */
function shortlist(weights: Map<number, number>, sessions: Map<number, number>, accepts: (id: number) => boolean): number[] {
  let most = 0;
  weights.forEach((weight, id) => {
    if (weight > most && accepts(id)) most = weight;
  });
  const priority = new Map<number, number>();
  weights.forEach((weight, id) => {
    if (accepts(id))
      priority.set(id, (weight / most) * (isByPerson(id) ? 1.3 : 1) + 0.3 * (sessions.get(sessionOfPassage(id)) ?? 0));
  });
  const taken = new Map<number, number>();
  const [first, later]: [number[], number[]] = [[], []];
  for (const id of highest(priority, 40 * BY_WORDS)) {
    const count = (taken.get(sessionOfPassage(id)) ?? 0) + 1;
    taken.set(sessionOfPassage(id), count);
    (count <= MOST_PER_SESSION ? first : later).push(id);
    if (first.length === BY_WORDS) break;
  }
  return [...first, ...later].slice(0, BY_WORDS);
}

/** The possible ids of the neighbours of the best passages, within the same session. */
function neighbours(ranked: number[], { best, steps }: { best: number; steps: number[] }): number[] {
  return ranked
    .slice(0, best)
    .flatMap((id) =>
      steps
        .flatMap((step) => idsAtPlace(placeOfPassage(id) + step))
        .filter((other) => sessionOfPassage(other) === sessionOfPassage(id)),
    );
}

/**
 * Returns a function that gives a passage's vector signals (see `WEIGHTS`). If a passage has no vector yet, its cosine is
 * estimated from its keyword coverage.
 */
function meaningsOf(
  cosines: Map<number, number>,
): (id: number, coverage: number) => Pick<Signals, "meaning" | "leadIn" | "topic" | "theme"> {
  const bySession = new Map<number, number[]>();
  const sorted = [...cosines].sort((a, b) => b[1] - a[1]);
  for (const [id, cosine] of sorted)
    bySession.set(sessionOfPassage(id), [...(bySession.get(sessionOfPassage(id)) ?? []), cosine]);
  const [best, median] = [sorted[0]?.[1] ?? 0, sorted[sorted.length >> 1]?.[1] ?? 0];
  const cosineAt = (place: number): number => Math.max(...idsAtPlace(place).map((id) => cosines.get(id) ?? 0));
  return (id, coverage) => {
    const meaning = cosines.get(id) ?? median + (best - median) * coverage;
    const leadIn = Math.max(median, cosineAt(placeOfPassage(id) - 1), 0.9 * cosineAt(placeOfPassage(id) - 2));
    const [first = meaning, second = median, third = median] = bySession.get(sessionOfPassage(id)) ?? [];
    return { meaning, leadIn, topic: Math.max(first, meaning), theme: (second + third) / 2 };
  };
}
