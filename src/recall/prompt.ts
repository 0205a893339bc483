import { LIMITS } from "../core/limits.js";
import { listRecords } from "../store/records.js";
import type { Store } from "../store/store.js";
import { bearingsOn } from "./bearing.js";
import { readQuestion } from "./question.js";
import { findRecords } from "./record-candidates.js";
import type { Selection } from "./selection.js";
import { recordLine, type Served, wrap } from "./serve.js";

const MOST_RECORDS = 3;
const CANDIDATES = 16;
const DOUBTED = 0.3;

/** The few records that bear on a prompt and are not among those `served` already, wrapped for injection; or nothing. */
export async function recallForPrompt(
  store: Store,
  prompt: string,
  selection: Selection,
  served: Set<string>,
): Promise<Served | undefined> {
  const [text, { scopes }] = [prompt.slice(0, LIMITS.queryCharacters), selection];
  const question = await readQuestion(store, text);
  const { candidates, size } = await findRecords(store, question, { scopes }, CANDIDATES);
  const fresh = candidates.filter((record) => !served.has(record.record_id) && record.confidence >= DOUBTED);
  const statements = fresh.map(({ statement }) => statement);
  const bearings = await bearingsOn(store, { text, terms: question.terms, scopes, records: size }, statements);
  const keys = fresh
    .map(({ key }, at) => ({ key, bearing: bearings[at] ?? 0 }))
    .filter(({ bearing }) => bearing >= 1)
    .sort((a, b) => b.bearing - a.bearing)
    .slice(0, MOST_RECORDS)
    .map(({ key }) => key);
  if (keys.length === 0) return undefined;
  const records = await listRecords(store, { keys }, { limit: MOST_RECORDS });
  const lines = records.sort((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key)).map((record) => recordLine(record, selection));
  return {
    text: wrap(["From earlier sessions, and perhaps relevant here:", ...lines].join("\n")),
    record_ids: records.map((one) => one.record_id),
  };
}
