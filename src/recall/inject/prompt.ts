import { LIMITS } from "../../core/limits.js";
import { type RankableRecord, readRankable, recordKeys } from "../../store/records/rankable.js";
import { type KeyedRecord, listRecords } from "../../store/records/records.js";
import { listTriggers } from "../../store/records/triggers.js";
import type { Store } from "../../store/store.js";
import { yieldsToRule } from "../notes.js";
import { readQuestion } from "../search/question.js";
import { findRecordCandidates } from "../search/record-candidates.js";
import type { Selection } from "../selection.js";
import { type Budget, fits, MIN_CONFIDENCE, recordLine, type Served, wrap } from "../serve.js";
import { activitiesAsked, activitiesGoverned, wordsNaming } from "./activities.js";
import { readPrompt, relevanceOf } from "./relevance.js";

const MOST_RECORDS = 3;
const LEAD = "From earlier sessions, and perhaps relevant here:";
const CANDIDATES = 16;
const LATEST_NAMING = 100;
/** The minimum relevance of a record. It is higher after the first prompt, since later prompts rely on unstated context. */
const LEAST = { first: 0.55, later: 0.7 };
/** A record must have at least this share of the best record's relevance. */
const NEAR_BEST = 0.75;
/** A shorter error text, such as "404", also occurs in prompts that report no error. */
const SHORTEST_ERROR = 5;

/**
 * The few records that are relevant to a prompt and not `served` already, wrapped for injection. If none is relevant to a
 * conversation's `first` prompt, falls back to quotes from a past conversation on the same topic.
 */
export async function recallForPrompt(
  store: Store,
  typed: string,
  selection: Selection,
  served: Set<string>,
  { first, session, budget }: { first: boolean; session: string; budget: Budget },
): Promise<Served | undefined> {
  const [text, { scopes, reader }] = [typed.slice(0, LIMITS.queryCharacters), selection];
  const question = await readQuestion(store, text);
  const prompt = await readPrompt(store, text, question.terms, scopes);
  const { candidates } = await findRecordCandidates(store, question, { scopes, reader }, CANDIDATES);
  const certain = [
    ...(await recordsForErrors(store, text, selection)),
    ...(await rulesFor(store, activitiesAsked(prompt.opening), scopes, candidates)),
  ];
  const scores = new Map<RankableRecord, number>();
  for (const one of candidates) scores.set(one, await relevanceOf(prompt, one.statement, first ? LEAST.first : LEAST.later));
  const best = Math.max(...scores.values());
  const matched = [...scores].filter(([, score]) => score > 0 && score >= NEAR_BEST * best).sort((a, b) => b[1] - a[1]);
  const relevant = [...certain, ...matched.map(([one]) => one)].filter(({ confidence }) => confidence >= MIN_CONFIDENCE);
  if (relevant.length === 0) {
    const past =
      first && (await (await import("./past-conversation.js")).recallConversation(store, prompt, selection, served, session));
    // Never truncate the quotes: the last may retract the one before it.
    return past && fits(past.text, budget) ? past : undefined;
  }

  const keys = [...new Set(relevant.filter(({ record_id }) => !served.has(record_id)).map(({ key }) => key))].slice(
    0,
    MOST_RECORDS,
  );
  const found = keys.length > 0 ? await listRecords(store, { keys }, { limit: MOST_RECORDS }) : [];
  const textOf = (given: KeyedRecord[]): string =>
    wrap([LEAD, ...given.map((record) => recordLine(record, selection))].join("\n"));
  const records: KeyedRecord[] = [];
  for (const record of found.sort((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key)))
    if (fits(textOf([...records, record]), budget) && !(await yieldsToRule(store, selection, record))) records.push(record);
  return records.length > 0 ? { text: textOf(records), record_ids: records.map((one) => one.record_id) } : undefined;
}

/** The records whose error conditions occur in the prompt. The tool hook never sees an error that a person pastes. */
async function recordsForErrors(store: Store, text: string, { scopes, reader }: Selection): Promise<RankableRecord[]> {
  const lowered = text.toLowerCase();
  const ids = (await listTriggers(store, { scopes, reader }))
    .filter(({ errors = [] }) => errors.some((error) => error.length >= SHORTEST_ERROR && lowered.includes(error.toLowerCase())))
    .map(({ id }) => id)
    .slice(0, CANDIDATES);
  return ids.length > 0 ? readRankable(store, { keys: [...(await recordKeys(store, { ids }))] }) : [];
}

/** The standing rules that govern the `asked` activities, from the records already `found` and a look-up of synonyms. */
async function rulesFor(
  store: Store,
  asked: Set<string>,
  scopes: string[] | undefined,
  found: RankableRecord[],
): Promise<RankableRecord[]> {
  if (asked.size === 0) return [];
  const keys = new Set<number>();
  for (const word of [...asked].flatMap(wordsNaming)) {
    for (const key of await store.keywords.holding("records", { terms: [word], scopes, limit: LATEST_NAMING })) keys.add(key);
  }
  for (const { key } of found) keys.delete(key);
  const more = await readRankable(store, { scopes, keys: [...keys], kinds: ["constraint", "preference", "decision"] });
  // Skip a rule that applies only to files: it describes their code, so its "before the push" is not about the agent's push.
  return [...found, ...more].filter(
    ({ kind, statement, applies }) =>
      !(applies.files && !applies.commands && !applies.always) &&
      [...activitiesGoverned(kind, statement)].some((one) => asked.has(one)),
  );
}
