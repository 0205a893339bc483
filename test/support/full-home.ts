import { join } from "node:path";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { TABLE_EXPORT_POLICY } from "../../src/store/transfer/export-rows.js";
import { writeClaudeSession } from "./histories.js";
import { machine } from "./lerim.js";

export const RULE = "Never run quokkafig migrations against staging on Fridays.";
export const said = (text: string) => [{ user: text }, { assistant: "Understood." }];

/** A home with something in every table that an export holds. */
export async function fullHome() {
  const lerim = machine();
  const texts = [
    RULE,
    "Always use tabs for indentation.",
    "Never use tabs for indentation.",
    "Größe 日本語 😞",
    "Forget this one.",
  ];
  for (const [at, text] of texts.entries())
    writeClaudeSession(lerim.home, said(text), { id: `s${at}`, at: `2026-03-0${at + 1}T10:00:00Z` });
  lerim.json(["ingest"]);
  lerim.json(["forget", "--session", "s4", "--yes"]);
  const { record_id } = lerim.records().find(({ body }) => body.includes("quokkafig"));
  lerim.json(["feedback", record_id, "correct", "--note", "Still true."]);
  lerim.json(["edit", record_id, "--title", "No Friday migrations"]);
  const other = lerim.json([
    "remember",
    "Squash before merging.",
    "--quote",
    "squash before merging",
    "--project",
    "shop",
  ]).record_id;
  lerim.json(["review", "accept", other]);
  lerim.json(["remember", "Rebase before merging.", "--quote", "rebase before merging", "--project", "shop"]);
  withStore(lerim.home, (db) =>
    db
      .prepare("insert into conflicts values (?, ?, 'They disagree.', '2026-03-09T10:00:00.000Z', null)")
      .run(...[record_id, other].sort()),
  );
  const client = await lerim.mcp();
  const trace_text = JSON.stringify({ messages: [{ role: "user", content: "Where is my parcel?" }] });
  await client.callTool({
    name: "lerim_trace_submit",
    arguments: { trace_text, scope_type: "domain", scope: "desk", source_profile: "unknown" },
  });
  await client.close();
  return { ...lerim, record_id };
}

export function withStore(home: string, use) {
  const db = openSqlite(join(home, ".lerim", "lerim.db"));
  try {
    return use(db);
  } finally {
    db.close();
  }
}

/** Every column of every exported table, less the store's own numbering. */
export function memoryOf(home: string) {
  const own = new Set(["key", "session_key", "pending", "passage_count"]);
  const plain = (row) =>
    JSON.stringify(
      Object.entries({ ...row, state: row.state?.[0] === "{" ? Object.entries(JSON.parse(row.state)).sort() : row.state }).filter(
        ([column]) => !own.has(column),
      ),
    );
  return withStore(home, (db) =>
    Object.fromEntries(
      TABLE_EXPORT_POLICY.exported.map((table) => [table, db.prepare(`select * from ${table}`).all().map(plain).sort()]),
    ),
  );
}
