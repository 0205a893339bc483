import type { Config } from "../../core/config/config.js";
import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import type { Scope } from "../../core/scope.js";
import { now } from "../../core/time.js";
import type { ChatModel } from "../../models/chat.js";
import { listUnread, type Reading, savePage, saveReading, type UnreadSession } from "../../store/readings.js";
import type { Store } from "../../store/store.js";
import { addLearnt, type Learnt, nothingLearnt } from "../learnt.js";
import { askWithinCap } from "../model-access.js";
import { REPLY } from "./changes/schema.js";
import { historyOf } from "./history.js";
import { type PageText, pageText } from "./pages/page-text.js";
import { markSpansRead, type Page, planPages } from "./pages/pages.js";
import { findRecurring, type Recurring } from "./pages/recurring.js";
import { newReading, type Outcome, submitChanges } from "./submit.js";

/** After this many unusable replies in a row, the model is taken to be at fault, and the reading stops. */
const MOST_FAILURES = 3;

export interface ModelRun {
  store: Store;
  config: Config;
  model: ChatModel;
  /** Called before each page. */
  onPage?(done: number, total: number): Promise<void>;
}

export interface ModelReading {
  /** Null if there was nothing to read. */
  reading_id: string | null;
  pages: number;
  pages_left: number;
  /** The keys of the sessions that were at least partly read. */
  sessions: number[];
  learnt: Learnt;
  /** The error that left pages unread. */
  failure?: LerimError;
}

/** Sends these sessions to a model, page by page. A page that fails stays unread, as do later pages of the same sessions. */
export async function readByModel(run: ModelRun, scope: Scope, sessions: UnreadSession[]): Promise<ModelReading> {
  const { store, config, model } = run;
  const { pages, empty } = await planPages(store, sessions, config.settings.extract.request_chars, config);
  await store.transaction((writing) => markSpansRead(writing, empty), scope.scope_id);
  const result: ModelReading = { reading_id: null, pages: 0, pages_left: pages.length, sessions: [], learnt: nothingLearnt() };
  if (pages.length === 0) return result;

  const reading = newReading(scope.scope_id, model.name);
  const recurring = await findRecurring(
    historyOf(store, scope, config),
    pages.flatMap(({ spans }) => spans),
  );
  const stuck = new Set<number>();
  let failures = 0;
  for (const [position, page] of pages.entries()) {
    await run.onPage?.(position, pages.length);
    const keys = page.spans.map(({ session_key }) => session_key);
    try {
      if (keys.some((key) => stuck.has(key))) for (const key of keys) stuck.add(key);
      else {
        addLearnt(result.learnt, await readPage(run, scope, { ...page, position }, reading, recurring));
        Object.assign(result, { pages: result.pages + 1, pages_left: result.pages_left - 1 });
        result.sessions.push(...keys);
        failures = 0;
      }
    } catch (error) {
      if (!(error instanceof LerimError && error.code.startsWith("model_"))) throw error;
      result.failure = error;
      for (const key of keys) stuck.add(key);
      failures += 1;
      if (error.code === "model_unavailable" || failures === MOST_FAILURES) break;
    }
  }
  const error = result.failure ? reasonOf(result.failure) : null;
  await saveReading(store, { ...reading, updated_at: now(), finished_at: now(), error });
  return { ...result, reading_id: reading.reading_id };
}

/** Reads and submits one page. If any changes are refused, the model gets the reasons and one chance to correct them. */
async function readPage(
  run: ModelRun,
  scope: Scope,
  page: Page & { position: number },
  reading: Reading,
  recurring: Recurring,
): Promise<Learnt> {
  const { store, config } = run;
  const text = await pageText(historyOf(store, scope, config), page, recurring);
  const changes = await ask(run, text, "");
  const submit = (given: unknown[], isFirst: boolean): Promise<Outcome | undefined> =>
    store.transaction(async (writing) => {
      if (isFirst && !(await isStillUnread(writing, page))) return undefined;
      const { position, size, tokens, spans } = page;
      const row = { page_id: randomId("page"), scope_id: scope.scope_id, position, size, tokens, spans: JSON.stringify(spans) };
      if (isFirst) await savePage(writing, { ...row, reading_id: reading.reading_id });
      await saveReading(writing, { ...reading, updated_at: now() });
      return submitChanges(historyOf(writing, scope, config), spans, given, reading.reading_id);
    }, scope.scope_id);

  const first = await submit(changes, true);
  if (!first?.refused.length) return first?.learnt ?? nothingLearnt();
  const refused = first.refused.map(({ index, reason }) => JSON.stringify({ change: changes[index], reason }));
  const request = `\n\n# Refused\nYour other changes were made. Send again only those of these that you can put right.\n${refused.join("\n")}`;
  // The page is already submitted, so a failure here loses only the refused changes.
  const again = await ask(run, text, request).catch(() => []);
  const second = await submit(again, false);
  addLearnt(first.learnt, { ...(second?.learnt ?? nothingLearnt()), rejected: -Math.min(second?.applied ?? 0, refused.length) });
  return first.learnt;
}

async function ask({ store, model, config }: ModelRun, { instructions, text }: PageText, more: string): Promise<unknown[]> {
  return (await askWithinCap(store, model, { system: instructions, prompt: text + more, schema: REPLY }, config)).changes;
}

/** False if another reader finished the page's turns while this one was waiting for the model. */
async function isStillUnread(store: Store, { spans }: Page): Promise<boolean> {
  const unread = await listUnread(store, { keys: spans.map(({ session_key }) => session_key) });
  return spans.some(({ session_key, to }) => unread.some(({ key, model_turn }) => key === session_key && model_turn < to));
}

// The reason to store. An error about a bad reply quotes that reply, which may repeat conversation text that is later forgotten,
// so it is replaced by a fixed message.
function reasonOf({ code, message }: LerimError): string {
  return code === "model_unavailable" ? cleanText(message) : "The model gave no usable reply to a page. To see why: lerim learn";
}
