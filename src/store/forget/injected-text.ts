import type { SelectQueryBuilder } from "kysely";
import { CONTEXT_TAG } from "../../core/context-tag.js";
import { FORGOTTEN } from "../../core/forgetting/phrases.js";
import { MIGRATIONS, versionOf } from "../migrations.js";
import { type InjectionCause, recordOfLine } from "../records/injections.js";
import { batches, type Store } from "../store.js";
import type { Tables } from "../tables.js";
import type { Rows } from "./mentions.js";

/** The first schema version that has `injections.text`. A backup may have an older one. */
const KEPT_SINCE = 4;
const OPENING = `<${CONTEXT_TAG}>`;

type Row = Tables["injections"];

/**
 * Erases whatever came from these records and sessions from the stored text of injections. Lines are matched by their source and
 * not by their words, because a handoff holds truncated turns that no phrase or redaction rule would match.
 */
export async function eraseInjected(store: Store, { records, sessions }: Rows): Promise<void> {
  if (records.length + sessions.length === 0 || (await versionOf(store, MIGRATIONS.length)) < KEPT_SINCE) return;
  const [ids, keys] = [new Set(records), new Set<number | null>(sessions)];
  const kept = (): SelectQueryBuilder<Tables, "injections", object> =>
    store.db.selectFrom("injections").where("text", "is not", null);
  const drawsOn = ({ record_ids, cause, quoted_key }: Pick<Row, "record_ids" | "cause" | "quoted_key">): boolean =>
    keys.has(quoted_key) || [...JSON.parse(record_ids), JSON.parse(cause ?? "{}").refused].some((id) => ids.has(id));
  const touched = (await kept().select(["session_id", "record_ids", "cause", "quoted_key"]).execute()).filter(drawsOn);
  for (const conversations of batches([...new Set(touched.map(({ session_id }) => session_id))], 50)) {
    for (const row of (await kept().selectAll().where("session_id", "in", conversations).execute()).filter(drawsOn)) {
      const { session_id, at, text } = row;
      await store.db
        .updateTable("injections")
        .set(without(row, ids, keys.has(row.quoted_key)))
        .where((eb) => eb.and({ session_id, at, text }))
        .execute();
    }
  }
}

/** Clears the text of injections older than `before`, keeping their sizes and record ids. Returns whether there were any. */
export async function expireInjected({ db }: Store, before: string): Promise<boolean> {
  const old = db.selectFrom("injections").select("at").where("text", "is not", null).where("at", "<", before);
  // Check first: most ingests have nothing to expire, and then need no write lock.
  if (!(await old.limit(1).executeTakeFirst())) return false;
  await db
    .updateTable("injections")
    .set({ text: null, cause: null })
    .where("text", "is not", null)
    .where("at", "<", before)
    .execute();
  return true;
}

/** Drops the text that was injected into these conversations. */
export async function expireInjectedInto({ db }: Store, sessionIds: string[]): Promise<void> {
  for (const batch of batches(sessionIds))
    await db.updateTable("injections").set({ text: null, cause: null }).where("session_id", "in", batch).execute();
}

function without(row: Row, ids: Set<string>, quotesLost: boolean): Pick<Row, "text" | "cause"> {
  const cause: InjectionCause = JSON.parse(row.cause ?? "{}");
  const whole = row.text ?? "";
  // Text quoted from a conversation is always in the injection's last block, so that block is replaced whole.
  const text =
    quotesLost || ids.has(cause.refused ?? "")
      ? `${whole.slice(0, whole.lastIndexOf(OPENING))}${OPENING}\n${FORGOTTEN}\n</${CONTEXT_TAG}>`
      : whole;
  const lines = text.split("\n").map((line) => (ids.has(recordOfLine(line) ?? "") ? `- ${FORGOTTEN}` : line));
  const conditions = cause.conditions?.filter(({ record_id }) => !ids.has(record_id));
  return { text: lines.join("\n"), cause: JSON.stringify({ ...cause, conditions }) };
}
