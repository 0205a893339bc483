import { isNoteHolder, type StoredTurn } from "../../core/session.js";
import { shorten } from "../../core/text.js";
import { listRecords } from "../../store/records/records.js";
import { isByPerson, placeOfPassage, readPassages, sessionOfPassage } from "../../store/sessions/passages.js";
import { findSessionHeader } from "../../store/sessions/sessions.js";
import { readPrompts } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { ownSentences } from "../../text/own-sentences.js";
import type { Selection } from "../selection.js";
import { DOUBTED, inert, type Served, wrap } from "../serve.js";
import { FEWEST_WORDS, type Keyword, type Prompt, sum } from "./relevance.js";

const MOST_KEYWORDS = 16;
/** A conversation is plainly on the matter with this score and this share of the prompt's weight, if no other comes as near. */
const PLAINLY = { score: 1.5, share: 0.45, runnerUp: 0.6 };
/** A turn is on the matter with this share of its conversation's score. Words of the passage that it answers count half. */
const ON_THE_MATTER = 0.35;
/** A turn with less than this share of the best one's weight only mentions the matter. */
const NEAR_BEST = 0.6;
const MOST_QUOTES = 2;
const LATEST_PASSAGES = 40;
const LONGEST_TURN = 4000;
const QUOTE_CHARACTERS = 300;
const MOST_CITING = 200;
const QUESTION = /[?？]["')]?$|^(?:can|could|would) you\b/i;
/** A report of a fault settles nothing, wherever in a conversation it comes. */
const COMPLAINT =
  /\b(?:investigate|fix (?:it|this|that)|still (?:fail|broken))|(?:\bnot|n['’]t) (?:work|load|see|show)(?:ing)?\b/i;
/** A turn that takes back the one before seldom names the matter again. */
const TAKES_BACK = /^\W*(?:no\b|nope|actually|wait\b|correction|scratch that|never ?mind|on second thought|revert|undo)/i;
/** An id goes into a command, so it must need no quoting in any shell. */
const PLAIN_ID = /^\w[\w.:-]{0,127}$/;

/** A keyword, weighed for telling conversations apart, and the passages that hold it. */
interface Hits {
  keyword: Keyword;
  weight: number;
  ids: number[];
}

/** The person's own last words on a prompt's matter, if one conversation of the project is plainly about it. */
export async function recallConversation(
  store: Store,
  prompt: Prompt,
  { focus }: Selection,
  served: Set<string>,
  current: string,
): Promise<Served | undefined> {
  const asked = prompt.keywords.filter((one) => one.asked).sort((a, b) => b.weight - a.weight);
  if (focus?.scope_type !== "project" || sum(asked.map(({ weight }) => weight)) < PLAINLY.score) return undefined;
  const hits: Hits[] = [];
  for (const keyword of asked.slice(0, MOST_KEYWORDS)) {
    const { passages, rarity } = await prompt.usageOf(keyword);
    hits.push({ keyword, weight: keyword.weight * rarity ** 2, ids: passages });
  }
  const [[key, score] = [0, 0], [, runnerUp] = [0, 0]] = scoreSessions(hits);
  const whole = sum(hits.map(({ weight }) => weight));
  if (score < PLAINLY.score || score < PLAINLY.share * whole || runnerUp > PLAINLY.runnerUp * score) return undefined;

  const session = await findSessionHeader(store, { keys: [key], scopes: [focus.scope_id] });
  if (!session || session.session_id === current) return undefined;
  if (isNoteHolder(session.session_id) || !PLAIN_ID.test(session.session_id)) return undefined;
  const own = hits.map((one) => ({ ...one, ids: one.ids.filter((id) => sessionOfPassage(id) === key) }));
  const turns = await lastWords(store, prompt, key, own, ON_THE_MATTER * score);
  if (turns.length === 0 || (await isSettledByRecord(store, key, turns, served))) return undefined;
  const day = ({ at }: StoredTurn): string => (at ?? session.started_at ?? session.captured_at).slice(0, 10);
  const lines = [
    "A past conversation was on this matter. These are the person's last words on it there: not a rule, nor a request for now.",
    ...turns.map((turn) => `- "${inert(quoteOf(turn, prompt))}" (${day(turn)})`),
    `To read it: \`lerim session show ${session.session_id}\``,
  ];
  return { text: wrap(lines.join("\n")), record_ids: [], quoted: key };
}

/** By session key, best first. A word counts more the more passages hold it, and half if only the agent said it. */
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

/** The person's last statements on the matter, in order, and the next one if that takes them back. */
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
    // The turn that raises the matter is the complaint or the request, unless the agent raised it just before.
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
  return next && TAKES_BACK.test(statementsOf(next).join(" ")) ? [...last, next] : last;
}

/** What the person typed and did not ask. */
function statementsOf({ text }: StoredTurn): string[] {
  return ownSentences(text)
    .map((sentence) => sentence.text.trim())
    .filter((sentence) => !QUESTION.test(sentence));
}

/** Of a long turn, the part from its first sentence on the matter. */
function quoteOf(turn: StoredTurn, prompt: Prompt): string {
  const statements = statementsOf(turn);
  const isLong = statements.join(" ").length > QUOTE_CHARACTERS;
  const from = isLong ? statements.findIndex((one) => prompt.heldBy(one).some(({ term }) => term.informativeness > 0.5)) : 0;
  return shorten((from > 0 ? ["…", ...statements.slice(from)] : statements).join(" "), QUOTE_CHARACTERS);
}

/** Words that became a record are not given again if the agent has that record, or if it was since retired, replaced or doubted. */
async function isSettledByRecord(store: Store, key: number, turns: StoredTurn[], served: Set<string>): Promise<boolean> {
  return (await listRecords(store, { citing: key, status: "all" }, { limit: MOST_CITING })).some(
    ({ record_id, kind, status, valid_until, confidence, evidence }) =>
      kind !== "episode" &&
      (served.has(record_id) || status === "archived" || valid_until !== null || confidence < DOUBTED) &&
      evidence.some((cited) => cited.session_key === key && turns.some(({ turn }) => turn === cited.turn)),
  );
}
