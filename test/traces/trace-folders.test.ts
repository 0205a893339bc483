import { appendFileSync } from "node:fs";
import { expect, it } from "vitest";
import { jsonLines } from "../support/scratch.js";
import { library, RULE, ticket } from "../support/traces.js";

const chat = (id, content) => ({ id, cwd: "/elsewhere", messages: [{ role: "customer", content }] });

async function folder(files) {
  const place = library();
  const paths = Object.entries(files).map(([name, content]) => place.write(`desk/${name}`, content));
  await place.lerim.projectAdd({ path: "desk", type: "custom", source_profile: "support" });
  return { ...place, paths, ingest: (options = {}) => place.lerim.ingest({ agent: "custom", ...options }) };
}

it("reads every shape at any depth, and one bad file does not stop the rest", async () => {
  const { lerim, ingest, records } = await folder({
    "2026/03/a.jsonl": ticket(),
    "many.json": JSON.stringify([chat("1", "Hi."), chat("2", "Hello.")]),
    "same-id.json": JSON.stringify(chat("1", "Another ticket.")),
    "chat.md": "**Customer:** Hi\n\n**Agent:** Hello",
    "README.md": "Never put anything but traces in this folder.",
    "tickets.CSV": "Ticket;Role;Message\n9;customer;Hi.",
    "tickets.xlsx": "PK",
    "users.json": '[{"id": "U1"}]',
    "broken.json": '{"messages": [',
  });
  expect(await ingest({ dry_run: true })).toMatchObject({ indexed_sessions: 6, extracted_sessions: 0 });
  expect(await ingest()).toMatchObject({
    code: 3,
    extracted_sessions: 6,
    warning_count: 3,
    warnings: expect.arrayContaining([expect.objectContaining({ message: expect.stringContaining("tickets.xlsx was skipped") })]),
    failures: [{ error: expect.stringContaining("broken.json") }],
  });
  expect((await lerim.sessionList({ project: "desk" })).total).toBe(6);
  expect(await records({ project: "desk" })).toMatchObject([{ source_profile: "support" }]);
  expect(await ingest()).toMatchObject({ indexed_sessions: 0, warning_count: 0 });
});

it("picks up new, grown and repaired files", async () => {
  const { lerim, ingest, write, paths } = await folder({ "a.jsonl": ticket("agent", "One moment."), "b.json": "{" });
  await ingest();
  appendFileSync(paths[0], jsonLines([{ role: "supervisor", content: RULE }]));
  write("desk/b.json", JSON.stringify(chat("b", "Hi.")));
  write("desk/c.txt", "Customer: Hi\nAgent: Hello");

  expect(await ingest()).toMatchObject({ code: 0, extracted_sessions: 3, records_created: 1 });
  expect((await lerim.sessionList()).total).toBe(3);
  expect((await lerim.queue()).jobs).toEqual([]);
});

it("comes back for the sessions that a window left out", async () => {
  const dated = (id, timestamp) => ({ id, messages: [{ role: "customer", content: "Hi.", timestamp }] });
  const { ingest } = await folder({ "all.jsonl": jsonLines([dated("old", "2020-01-01"), dated("new", "2021-06-01")]) });
  expect(await ingest({ since: "2021-01-01" })).toMatchObject({ extracted_sessions: 1 });
  expect(await ingest()).toMatchObject({ extracted_sessions: 1 });
});

it("says how to add a folder when there is none", async () => {
  await expect(library().lerim.ingest({ agent: "custom" })).rejects.toThrow("--type custom");
});
