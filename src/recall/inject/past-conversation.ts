import { isNoteHolder, type StoredTurn } from "../../core/session.js";
import { shorten } from "../../core/text.js";
import { listRecords } from "../../store/records/records.js";
import { isByPerson, placeOfPassage, readPassages, sessionOfPassage } from "../../store/sessions/passages.js";
import { findSessionHeader } from "../../store/sessions/sessions.js";
import { readPrompts } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { ownSentences } from "../../text/own-sentences.js";
import type { Selection } from "../selection.js";
import { isDoubted, type Served, safeToInject, wrap } from "../serve.js";
import { FEWEST_WORDS, type Keyword, type Prompt, sum } from "./relevance.js";

const MOST_KEYWORDS = 16;
/**
 * A conversation is recalled only if its score reaches `score` and `share` of the prompt's keyword weight, and the second best
 * conversation has at most `runnerUp` of that score.
 */
const CLEAR_MATCH = { score: 1.5, share: 0.45, runnerUp: 0.6 };
/**
 * A turn is on topic if its keyword weight reaches this share of its conversation's score. Keywords in the passage before it
 * count half.
 */
const ON_TOPIC = 0.35;
/** A turn with less than this share of the best turn's weight only mentions the topic, and is not quoted. */
const NEAR_BEST = 0.6;
const MOST_QUOTES = 2;
const LATEST_PASSAGES = 40;
const LONGEST_TURN = 4000;
const QUOTE_CHARACTERS = 300;
const MOST_CITING = 200;
const QUESTION = /[?？]["')]?$|^(?:can|could|would) you\b/i;
/** A bug report is never a conclusion, so it is not quoted, wherever in the conversation it comes. */
const COMPLAINT =
  /\b(?:investigate|fix (?:it|this|that)|still (?:fail|broken))|(?:\bnot|n['’]t) (?:work|load|see|show)(?:ing)?\b/i;
/** Detects a retraction by its opening words, since it seldom repeats the topic's keywords. */
const RETRACTION = /^\W*(?:no\b|nope|actually|wait\b|correction|scratch that|never ?mind|on second thought|revert|undo)/i;
/** The session id is shown in a shell command, so it must need no quoting in any shell. */
const PLAIN_ID = /^\w[\w.:-]{0,127}$/;

/** A keyword, its weight for ranking conversations, and the ids of the passages that contain it. */
interface Hits {
  keyword: Keyword;
  weight: number;
  ids: number[];
}

/**
 * Quotes the person's last statements on a prompt's topic, if exactly one past conversation of the project is clearly about it.
 */
export async function recallConversation(
  store: Store,
  prompt: Prompt,
  { focus }: Selection,
  served: Set<string>,
  current: string,
): Promise<Served | undefined> {
  const asked = prompt.keywords.filter((one) => one.asked).sort((a, b) => b.weight - a.weight);
  if (focus?.scope_type !== "project" || sum(asked.map(({ weight }) => weight)) < CLEAR_MATCH.score) return undefined;
  const hits: Hits[] = [];
  for (const keyword of asked.slice(0, MOST_KEYWORDS)) {
    const { passages, rarity } = await prompt.usageOf(keyword);
    hits.push({ keyword, weight: keyword.weight * rarity ** 2, ids: passages });
  }
  const [[key, score] = [0, 0], [, runnerUp] = [0, 0]] = scoreSessions(hits);
  const whole = sum(hits.map(({ weight }) => weight));
  if (score < CLEAR_MATCH.score || score < CLEAR_MATCH.share * whole || runnerUp > CLEAR_MATCH.runnerUp * score) return undefined;

  const session = await findSessionHeader(store, { keys: [key], scopes: [focus.scope_id] });
  if (!session || session.session_id === current) return undefined;
  if (isNoteHolder(session.session_id) || !PLAIN_ID.test(session.session_id)) return undefined;
  const own = hits.map((one) => ({ ...one, ids: one.ids.filter((id) => sessionOfPassage(id) === key) }));
  const turns = await lastWords(store, prompt, key, own, ON_TOPIC * score);
  if (turns.length === 0 || (await isSettledByRecord(store, key, turns, served))) return undefined;
  const day = ({ at }: StoredTurn): string => (at ?? session.started_at ?? session.captured_at).slice(0, 10);
  const lines = [
    "A past conversation was on this matter. These are the person's last words on it there: not a rule, nor a request for now.",
    ...turns.map((turn) => `- "${safeToInject(quoteOf(turn, prompt))}" (${day(turn)})`),
    `To read it: \`lerim session show ${session.session_id}\``,
  ];
  return { text: wrap(lines.join("\n")), record_ids: [], quoted: key };
}

/**
 * Session keys with their scores, best first. A keyword counts more the more of a session's passages contain it, and half if only
 * the agent said it.
 */
function scoreSessions(hits: Hits[]): [key: number, score: number][] {
  const scores = new Map<number, number>();
  for (const { weight, ids } of hits) {
    const counts = new Map<number, number>();
    for (const key of ids.map(sessionOfPassage)) counts.set(key, (counts.get(key) ?? 0) + 1);
    const byPerson = new Set(ids.filter(isByPerson).map(sessionOfPassage));
    for (const [key, count] of counts)
      scores.set(key, (scores.get(key) ?? 0) + (weight * (byPerson.has(key) ? 1 : 0.5) * count) / (count + 1));
  }
  return [...scores].sort((a, b) => b[1] - a[1]);
}

/** The person's last statements on the topic, in order, followed by their next turn if it retracts them. */
async function lastWords(store: Store, prompt: Prompt, key: number, hits: Hits[], least: number): Promise<StoredTurn[]> {
  const ids = [...new Set(hits.flatMap((one) => one.ids.filter(isByPerson)))].sort((a, b) => a - b).slice(-LATEST_PASSAGES);
  const turns = (await readPrompts(store, [key], LONGEST_TURN)).filter(({ metadata }) => !metadata?.unvouched);
  const weights = new Map<StoredTurn, number>();
  let raised = false;
  for (const { id, turn: number, text } of (await readPassages(store, ids)).sort((a, b) => a.id - b.id)) {
    const answered = hits.filter((one) => one.ids.some((other) => placeOfPassage(other) === placeOfPassage(id) - 1));
    const weigh = (held: Keyword[]): number =>
      sum(hits.map((one) => one.weight * (held.includes(one.keyword) ? 1 : answered.includes(one) ? 0.5 : 0)));
    if (weigh(prompt.heldBy(text)) < least) continue;
    // Skip the first on-topic turn, which is a request and not a conclusion, unless it answers the agent raising the topic.
    const turn = raised || weigh([]) >= least ? turns.find((one) => one.turn === number) : undefined;
    raised = true;
    const said = turn ? statementsOf(turn).join(" ") : "";
    const held = COMPLAINT.test(said) ? [] : prompt.heldBy(said);
    const told = sum(held.map(({ term, asked }) => (asked ? term.informativeness : 0)));
    if (turn && weigh(held) >= least && told >= FEWEST_WORDS) weights.set(turn, weigh(held));
  }
  const best = Math.max(...weights.values());
  const last = [...weights].flatMap(([turn, weight]) => (weight >= NEAR_BEST * best ? turn : [])).slice(-MOST_QUOTES);
  const next = turns.find(({ turn }) => turn > (last.at(-1)?.turn ?? Infinity));
  return next && RETRACTION.test(statementsOf(next).join(" ")) ? [...last, next] : last;
}

/** The sentences that the person typed, without pasted text and questions. */
function statementsOf({ text }: StoredTurn): string[] {
  return ownSentences(text)
    .map((sentence) => sentence.text.trim())
    .filter((sentence) => !QUESTION.test(sentence));
}

/** A turn's statements as a quote. A long turn is quoted from its first sentence that has an informative keyword. */
function quoteOf(turn: StoredTurn, prompt: Prompt): string {
  const statements = statementsOf(turn);
  const isLong = statements.join(" ").length > QUOTE_CHARACTERS;
  const from = isLong ? statements.findIndex((one) => prompt.heldBy(one).some(({ term }) => term.informativeness > 0.5)) : 0;
  return shorten((from > 0 ? ["…", ...statements.slice(from)] : statements).join(" "), QUOTE_CHARACTERS);
}

/**
 * Whether one of these turns is evidence for a record that was already served, or is archived, ended or doubted. Such a turn must
 * not be quoted.
 */
async function isSettledByRecord(store: Store, key: number, turns: StoredTurn[], served: Set<string>): Promise<boolean> {
  return (await listRecords(store, { citing: key, status: "all" }, { limit: MOST_CITING })).some(
    ({ record_id, kind, status, valid_until, evidence, ...record }) =>
      kind !== "episode" &&
      (served.has(record_id) || status === "archived" || valid_until !== null || isDoubted(record)) &&
      evidence.some((cited) => cited.session_key === key && turns.some(({ turn }) => turn === cited.turn)),
  );
}
