import type { Config } from "../../core/config/config.js";
import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import type { Scope } from "../../core/scope.js";
import { now } from "../../core/time.js";
import {
  findPage,
  listPages,
  listReadings,
  listUnread,
  type PageRow,
  removePages,
  savePage,
  saveReading,
  type UnreadSession,
} from "../../store/readings.js";
import { findScope } from "../../store/scopes.js";
import type { Store } from "../../store/store.js";
import { historyOf, type Span } from "./history.js";
import { instructionsFor } from "./pages/instructions.js";
import { type PageText, pageText } from "./pages/page-text.js";
import { bytesOf, markSpansRead, type Page, planPages } from "./pages/pages.js";
import { findRecurring } from "./pages/recurring.js";
import { newReading, type Outcome, submitChanges } from "./submit.js";

const READER = "agent";
/** Room for the keys, page id and counts in the JSON around a page's text. */
const ENVELOPE_BYTES = 200;
const LEAST_TEXT_BYTES = 2000;

export interface NextPage extends PageText {
  /** The page's id, which stays the same until the page is submitted. Null when nothing is unread. */
  page: string | null;
  /** Not counting this page. */
  pages_left: number;
  /** An estimate, including this page. */
  tokens_left: number;
}

/** The scope's first unread page. The page plan is stored, so a long history is paginated once and not at every call. */
export async function nextPage(
  store: Store,
  scope: Scope,
  textBytes: number,
  config: Config,
  replyBytes = Infinity,
): Promise<NextPage> {
  const history = historyOf(store, scope, config);
  const unread = (await listUnread(store, { scopes: [scope.scope_id] })).filter(history.mayShow);
  const profiles = [...new Set(unread.map(history.profileOf))];
  const overhead = ENVELOPE_BYTES + bytesOf(scope.label) + Math.max(0, ...profiles.map(instructionsFor).map(bytesOf));
  const size = Math.min(textBytes, Math.max(replyBytes - overhead, LEAST_TEXT_BYTES));
  const pages = await waitingPages(store, scope, unread, size, config);
  const [first] = pages;
  if (!first) return { page: null, instructions: "", text: "", pages_left: 0, tokens_left: 0 };
  const text = await pageText(history, pageOf(first), await findRecurring(history, spansOf(first)));
  return {
    page: first.page_id,
    ...text,
    pages_left: pages.length - 1,
    tokens_left: pages.reduce((sum, { tokens }) => sum + tokens, 0),
  };
}

/** Applies a reader's changes for a page. A page may be submitted again, with corrections of the refused changes. */
export async function submitPage(
  given: Store,
  id: string,
  changes: unknown[],
  config: Config,
): Promise<Outcome & { reading_id: string; pages_left: number }> {
  const within = (await findPage(given, id))?.scope_id;
  return given.transaction(async (store) => {
    const page = await findPage(store, id);
    const scope = page && (await findScope(store, page.scope_id));
    if (!page || !scope) throw new LerimError("not_found", "There is no such page. Get the current one with: lerim learn next");
    const [latest] = await listReadings(store, { scopes: [scope.scope_id], id: page.reading_id ?? undefined }, 1);
    const goesOn = latest && (page.reading_id !== null || (latest.reader === READER && !latest.finished_at && !latest.undone_at));
    const reading = goesOn ? latest : newReading(scope.scope_id, READER);
    const outcome = await submitChanges(historyOf(store, scope, config), spansOf(page), changes, reading.reading_id);
    await savePage(store, { ...page, reading_id: reading.reading_id });
    const pages_left = (await listPages(store, scope.scope_id, null)).length;
    await saveReading(store, {
      ...reading,
      updated_at: now(),
      finished_at: reading.finished_at ?? (pages_left === 0 ? now() : null),
    });
    return { ...outcome, reading_id: reading.reading_id, pages_left };
  }, within);
}

export function spansOf({ spans }: PageRow): Span[] {
  return JSON.parse(spans);
}

function pageOf(row: PageRow): Page {
  return { spans: spansOf(row), size: row.size, tokens: row.tokens };
}

/**
 * The stored page plan. If it no longer matches the unread turns, it is planned again, keeping the first page if that is valid.
 */
async function waitingPages(
  store: Store,
  scope: Scope,
  unread: UnreadSession[],
  size: number,
  config: Config,
): Promise<PageRow[]> {
  const { scope_id } = scope;
  const stored = await listPages(store, scope_id, null);
  const fitting = stored.filter((page) => page.size === size);
  if (fitting.length === stored.length && leftAfter(stored, unread)?.length === 0) return stored;

  const kept = leftAfter(fitting.slice(0, 1), unread) ? fitting.slice(0, 1) : [];
  const { pages, empty } = await planPages(store, leftAfter(kept, unread) ?? unread, size, config);
  const planned = pages.map(({ spans, tokens }, at) => {
    return {
      page_id: randomId("page"),
      scope_id,
      position: at + (kept[0]?.position ?? 0) + 1,
      size,
      spans: JSON.stringify(spans),
      tokens,
      reading_id: null,
    };
  });
  return store.transaction(async (writing) => {
    const ids = (rows: PageRow[]): string => rows.map(({ page_id }) => page_id).join();
    const current = await listPages(writing, scope_id, null);
    // Another call has planned or submitted meanwhile. Keep its plan, since it may have handed out the first page.
    if (ids(current) !== ids(stored)) return current;
    await removePages(
      writing,
      stored.slice(kept.length).map(({ page_id }) => page_id),
    );
    for (const page of planned) await savePage(writing, page);
    const onKept = new Set(kept.flatMap(spansOf).map(({ session_key }) => session_key));
    await markSpansRead(
      writing,
      empty.filter(({ session_key }) => !onKept.has(session_key)),
    );
    return [...kept, ...planned];
  }, scope_id);
}

/**
 * The sessions that would still have unread turns after these pages. Undefined if a span does not start at its session's first
 * unread turn, which means that the plan is out of date.
 */
function leftAfter(pages: PageRow[], unread: UnreadSession[]): UnreadSession[] | undefined {
  const sessions = new Map(unread.map((session) => [session.key, { ...session }]));
  for (const { session_key, from, to } of pages.flatMap(spansOf)) {
    const session = sessions.get(session_key);
    if (session?.model_turn !== from - 1) return undefined;
    session.model_turn = to;
  }
  return [...sessions.values()].filter(({ model_turn, last_turn }) => model_turn < last_turn);
}
