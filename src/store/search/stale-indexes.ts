import { isRespelled } from "../../text/words.js";
import { indexedText } from "../records/record-changes.js";
import { listPassageIds, readPassages } from "../sessions/passages.js";
import { batches, type Store } from "../store.js";
import { partitionOf } from "./partitions.js";

const RECORDS_AT_ONCE = 500;

/**
 * Updates the keyword entries of texts that an earlier release tokenised differently. Vectors are kept. Each batch is read and
 * written in one transaction, so text forgotten meanwhile is not indexed again. An interrupted run starts over.
 */
export async function refreshStaleIndexes(store: Store): Promise<void> {
  for (const { name } of await store.db.selectFrom("stale_indexes").select("name").execute()) {
    await (name === "records" ? refreshRecords : refreshPassages)(store);
    await store.transaction(({ db }) => db.deleteFrom("stale_indexes").where("name", "=", name).execute());
  }
}

async function refreshRecords(store: Store): Promise<void> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const from: number = after;
    after = await store.transaction(async (writing) => {
      const rows = await writing.db
        .selectFrom("records")
        .selectAll()
        .where("key", ">", from)
        .orderBy("key")
        .limit(RECORDS_AT_ONCE)
        .execute();
      for (const row of rows) {
        const text = await indexedText(writing, row);
        if (isRespelled(text)) await writing.keywords.add("records", [{ id: row.key, scope: partitionOf(row), text }]);
      }
      return rows.at(-1)?.key;
    });
  }
}

async function refreshPassages(store: Store): Promise<void> {
  for (const { key } of await store.db.selectFrom("sessions").select("key").execute()) {
    const prose = store.db.selectFrom("turns").select(["turn", "text"]).where("speaker", "in", ["user", "assistant"]);
    const turns = (await prose.where("session_key", "=", key).execute()).filter(({ text }) => isRespelled(text));
    if (turns.length === 0) continue;
    await store.transaction(async (writing) => {
      for (const ids of batches(
        await listPassageIds(
          writing,
          key,
          turns.map(({ turn }) => turn),
        ),
      )) {
        const passages = await readPassages(writing, ids);
        await writing.keywords.add(
          "passages",
          passages.map((passage) => ({ id: passage.id, scope: partitionOf(passage), text: passage.text })),
        );
      }
    });
  }
}
