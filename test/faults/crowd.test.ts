import { expect, it } from "vitest";
import { said, withStore } from "../support/full-home.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { LONG, launch, wordFor } from "./processes.js";

const SECONDS = LONG ? 60 : 3;

it("lets eight writers and eight readers share a new store, with backups and forgetting among them", {
  timeout: 600_000,
}, async () => {
  const lerim = machine();
  const clients = await Promise.all(Array.from({ length: 16 }, () => lerim.mcp()));
  const [acknowledged, failures] = [[] as string[], [] as unknown[]];
  const counts = { reads: 0, commands: 0 };
  let serial = 0;
  const end = Date.now() + SECONDS * 1000;
  const repeat = async (step) => {
    do await step();
    while (Date.now() < end);
  };
  const call = async (client, name, input) => {
    const result = await client.callTool({ name, arguments: input });
    if (result.isError || result.structuredContent.error) failures.push(result.content);
  };
  const write = async (client) => {
    const session_id = wordFor(serial++);
    await call(client, "lerim_trace_submit", {
      trace_text: `user: Never deploy ${session_id} on Fridays.`,
      session_id,
      scope_type: "domain",
      scope: "desk",
    });
    acknowledged.push(session_id);
  };
  const read = async (client) => {
    await call(client, "lerim_context_search", { query: "deploy on Fridays", scope: "all" });
    counts.reads += 1;
  };
  const maintain = async () => {
    const id = wordFor(serial++);
    writeClaudeSession(lerim.home, said(`Never touch ${id}.`), { id });
    for (const args of [["ingest"], ["backup"], ["forget", "--session", id, "--yes"]]) {
      const { status, stderr } = await launch(lerim, args);
      if (status !== 0) failures.push(stderr);
      counts.commands += 1;
    }
  };
  await Promise.all([...clients.map((client, at) => repeat(() => (at < 8 ? write : read)(client))), repeat(maintain)]);

  console.log("crowd", { writes: acknowledged.length, ...counts, failures: failures.length });
  expect(failures).toEqual([]);
  withStore(lerim.home, (db) => {
    expect(db.prepare("pragma integrity_check").get().integrity_check).toBe("ok");
    expect(
      db
        .prepare("select session_id from sessions")
        .all()
        .map((row) => row.session_id)
        .sort(),
    ).toEqual(acknowledged.sort());
  });
});
