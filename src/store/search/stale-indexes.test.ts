import { expect, it } from "vitest";
import { adding, scopeToRead } from "../../../test/support/reader.js";
import { keywords } from "../../text/words.js";
import { hasStaleIndexes } from "../upgrade.js";
import { refreshStaleIndexes } from "./stale-indexes.js";

it("indexes anew what an earlier release split in another way", async () => {
  const { store, say, submit } = await scopeToRead();
  const rule = "Always write the scanner in C++.";
  await say([`user: ${rule}`, "agent: Understood.", "user: ห้ามลบไฟล์บันทึกของลูกค้า"]);
  await submit(adding(rule, [rule]));
  for (const name of ["records", "passages"] as const) {
    await store.keywords.clear(name);
    await store.db.insertInto("stale_indexes").values({ name }).execute();
  }
  await refreshStaleIndexes(store);
  const count = async (index, query) => (await store.keywords.holding(index, { terms: keywords(query), limit: 9 })).length;
  expect([await count("records", "C++"), await count("passages", "C++"), await count("passages", "ลูกค้า")]).toEqual([1, 1, 1]);
  expect([await count("passages", "understood"), await hasStaleIndexes(store)]).toEqual([0, false]);
});
