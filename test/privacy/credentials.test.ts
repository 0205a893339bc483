import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { statementRunner } from "../../src/store/sqlite/driver.js";
import { onSqlite } from "../support/engine.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { adding, scopeToRead } from "../support/reader.js";
import { writeFile } from "../support/scratch.js";

const PASSWORD = ["Lantern", "Meadow", "41"].join("-");
const RULE = "Never run migrations against staging on Fridays.";

describe("a sentence that gives a credential", () => {
  it("is no record by the built-in extractor, nor by an agent's word", async () => {
    const lerim = machine();
    const said = [
      `Always use the password ${PASSWORD} for the staging database.`,
      "Always use lantern as the test password.",
      RULE,
    ];
    writeClaudeSession(
      lerim.home,
      said.flatMap((user) => [{ user }, { assistant: "Noted." }]),
    );
    lerim.json(["ingest"]);
    const remember = { name: "lerim_remember", arguments: { body: said[0], quote: said[0], scope: "user:me" } };
    expect((await (await lerim.mcp()).callTool(remember)).structuredContent.message).toContain("gives a credential");
    expect(lerim.records("--status", "all").map(({ body }) => body)).toEqual([RULE]);
    expect(lerim.storedBytes()).not.toContain(PASSWORD);
  });

  it("is no record by a reader, however it is worded", async () => {
    const { say, submit } = await scopeToRead();
    await say(["user: Always log in to the staging dashboard as admin / [REDACTED:password].", `user: ${RULE}`]);
    const quote = "Always log in to the staging dashboard as admin";
    expect(await submit(adding(`${quote}.`, [quote]), adding(RULE, [RULE]))).toMatchObject({
      applied: 1,
      refused: [{ index: 0, reason: expect.stringContaining("give a credential") }],
    });
  });
});

it("redacts a password that is said again, or given in answer to a question, in a session and in a submission", async () => {
  const lerim = machine();
  const answer = `harbor${2208}`;
  const said = [
    { user: `Log in as admin / ${PASSWORD}` },
    { assistant: `Trying ${PASSWORD} now. What is the password for the database?` },
    { user: answer },
    { assistant: `Connected with ${answer}, on staging2208.` },
  ];
  // Long and growing, so that it would get a bookmark.
  const padding = { type: "progress", data: "x".repeat(1_100_000) };
  for (const more of [[], [{ user: "Thanks." }]]) {
    writeClaudeSession(lerim.home, [...said, padding, ...more], { id: "login" });
    lerim.json(["ingest"]);
  }
  const trace_text = JSON.stringify(said.map((one) => ({ role: Object.keys(one)[0], content: Object.values(one)[0] })));
  await (await lerim.mcp()).callTool({
    name: "lerim_trace_submit",
    arguments: { trace_text, scope_type: "domain", scope: "desk" },
  });
  expect(lerim.json(["session", "show", "login"]).turns[3].text).toBe("Connected with [REDACTED:value], on staging2208.");
  expect([PASSWORD, answer].filter((secret) => lerim.storedBytes().includes(secret))).toEqual([]);
});

describe("new rules", () => {
  const patterns = (lerim, list) => writeFile(join(lerim.home, ".lerim", "config.toml"), `[redaction]\npatterns = [${list}]\n`);

  it("reach turns, records, quotes, versions, indexes and files, and the session still grows in place", async () => {
    const lerim = machine();
    const rule = "Never open the vault zebra7711 without a second person.";
    const said = [{ user: rule }, { assistant: "I will leave zebra7711 shut." }];
    writeClaudeSession(lerim.home, said, { id: "vault" });
    lerim.json(["ingest"]);
    const [{ record_id }] = lerim.records();
    lerim.json(["feedback", record_id, "used", "--note", "About zebra7711"]);
    lerim.json(["edit", record_id, "--body", "Never open zebra7711 alone."]);
    const trace_text = JSON.stringify([{ role: "user", content: "Is zebra7711 open?" }]);
    const scope = { scope_type: "domain", scope: "desk" };
    await (await lerim.mcp()).callTool({ name: "lerim_trace_submit", arguments: { trace_text, ...scope, wait: true } });
    lerim.json(["trace", "import", writeFile(join(lerim.home, "t.json"), trace_text.replace("open", "shut"))]);
    if (!lerim.env.LERIM_DATABASE_URL) lerim.json(["backup"]);
    expect(lerim.json(["search", "zebra7711", "--scope", "all"]).excerpts).not.toEqual([]);

    patterns(lerim, "'zebra\\d{4}'");
    writeClaudeSession(lerim.home, [...said, { user: "Thanks." }], { id: "vault" });
    lerim.json(["ingest"]);
    expect(lerim.storedBytes()).not.toContain("zebra7711");
    expect(lerim.json(["search", "zebra7711", "--scope", "all"])).toMatchObject({ rows: [], excerpts: [] });
    const clean = rule.replace("zebra7711", "[REDACTED:custom]");
    expect(lerim.json(["session", "show", "vault"]).turns.map(({ turn, text }) => [turn, text])).toEqual([
      [1, clean],
      [2, "I will leave [REDACTED:custom] shut."],
      [3, "Thanks."],
    ]);
    expect(lerim.json(["why", record_id]).record).toMatchObject({
      body: "Never open [REDACTED:custom] alone.",
      evidence: [{ turn: 1, quote: clean }],
    });

    patterns(lerim, "");
    writeClaudeSession(lerim.home, [...said, { user: "Thanks." }, { assistant: "Gladly." }], { id: "vault" });
    lerim.json(["ingest"]);
    expect(lerim.json(["session", "show", "vault"]).turns.map(({ turn }) => turn)).toEqual([1, 2, 3, 4]);
    expect(lerim.storedBytes()).not.toContain("zebra7711");
  });

  it("leave a store alone when a pattern would take much of it, until that is forced", () => {
    const lerim = machine();
    writeClaudeSession(
      lerim.home,
      Array.from({ length: 120 }, (_, at) => ({ user: `Look at shelf ${at}.` })),
      { id: "long" },
    );
    lerim.json(["ingest"]);
    const first = () => lerim.json(["session", "show", "long"]).turns[0].text;
    patterns(lerim, "'\\d+'");
    expect(lerim.run(["ingest"])).toMatchObject({ status: 1, stderr: expect.stringContaining("120 of 120 stored turns") });
    expect(first()).toBe("Look at shelf 0.");
    lerim.json(["ingest", "--force"]);
    expect(first()).toBe("Look at shelf [REDACTED:custom].");
  });

  onSqlite("reach a released store when it is first opened, and its backup, which keeps its format", () => {
    const lerim = machine();
    const folder = join(lerim.home, ".lerim");
    const released = readFileSync(join(import.meta.dirname, "../../fixtures/released/format-2/lerim.db.gz"));
    const query = (file, ...statements) => {
      const database = openSqlite(file, { busyMilliseconds: 1000 });
      const results = statements.map((statement) => statementRunner(database, file)(statement));
      database.exec("pragma wal_checkpoint(truncate)");
      database.close();
      return results.at(-1);
    };
    const store = writeFile(join(folder, "lerim.db"), gunzipSync(released));
    const learnt =
      "select record_id from records where origin = 'local' and kind <> 'episode' and reviewed_at is null order by key limit 1";
    const said = `Always use it. Das Passwort lautet ${PASSWORD}, immer.`;
    query(
      store,
      `update turns set text = text || ' ${said}' where (session_key, turn) in (select session_key, turn from evidence where record_id = (${learnt}))`,
      `update evidence set quote = '${said.slice(0, -12)}' where record_id = (${learnt})`,
      `update records set body = 'Always use ${PASSWORD}.' where record_id = (${learnt})`,
    );

    const changed = lerim.records("--status", "all").filter(({ body }) => body.includes("REDACTED"));
    expect(changed).toMatchObject([{ status: "archived", body: "Always use [REDACTED:password]." }]);
    expect(changed[0].evidence[0].quote).toBe("Always use it. Das Passwort lautet ");
    expect(lerim.storedBytes()).not.toContain("Lantern");
    const [backup] = readdirSync(join(folder, "backups"));
    expect(query(join(folder, "backups", backup, "lerim.db"), "select max(number) as format from migrations")).toEqual([
      { format: 2 },
    ]);
  });
});
