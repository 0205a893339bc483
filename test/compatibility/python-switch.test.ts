// Python Lerim's essential interface, where no other suite holds it. docs/switching.md lists the differences.
import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { buildProgram } from "../../src/cli/program.js";
import { scopeOf } from "../../src/core/scope.js";
import { schemaOf } from "../../src/mcp/tool-schema.js";
import { TOOLS } from "../../src/mcp/tools.js";
import { openSqlite } from "../../src/runtime/sqlite.js";
import { launch } from "../faults/processes.js";
import { RULE, said } from "../support/full-home.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { jsonLines, writeFile } from "../support/scratch.js";
import { keepsRules, scriptedProvider } from "../support/scripted-provider.js";

const FLAGS = {
  "project add": "type source-profile",
  connect: "mode path dry-run force all",
  ingest: "agent window since until max-sessions run-id no-extract force dry-run",
  "trace import": "source-name source-profile scope-type scope scope-label session-id force",
  "trace submissions": "status limit",
  "trace retry": "force",
  "context records": "profile source-profile type role status source-session-id scope project limit offset",
  query:
    "scope project kind role status source-profile source-session-id created-since created-until updated-since updated-until valid-at order-by limit offset include-total",
  answer: "scope project verbose",
  feedback: "note",
  "context-brief refresh": "project force",
  "working-memory refresh": "project force",
  curate: "dry-run",
  status: "scope project",
  queue: "status failed project",
  retry: "project all",
  skip: "project all",
  "profile show": "kind limit",
  "profile register": "force",
  "memory reset": "project all yes",
};
const IMPORTED =
  "error trace_id session_id normalized_trace_path scope_type scope_id scope_label trace_path context_db_path project_id workspace_root artifacts records_created records_updated records_archived";
const DOCUMENT = "availability project project_id repo_path generated_at records_included current_file suggested_action";
const REFRESHED =
  "status project project_id generated_at current_file records_included records_changed_since_previous included_record_ids skip_reason";
const COUNTS = "record_count active_record_count archived_record_count total_record_count";
/** A command, then after `>` the way into its result. */
const KEYS = {
  ingest: "code indexed_sessions extracted_sessions skipped_sessions failed_sessions run_ids queue_health",
  "project list > 0": `name project_id type source_profile exists path ${COUNTS}`,
  "connect list --all > platforms 0": "name path connected_at session_count exists",
  "connect cursor --mode mcp": "name display_name config_path status installed already_configured dry_run backup_path message",
  "connect doctor cursor": "name display_name config_path config_exists detected configured parse_error docs_url",
  "trace import trace.json --source-name bot --source-profile support --scope-type domain --scope support": IMPORTED,
  "trace submissions": "count status_counts rows",
  "context records": "entity mode count total rows projects_used scope groups",
  "query records list > rows 0":
    "record_id project_id scope_type scope_id scope_label source_name source_profile kind record_role role_payload title body status source_session_id source_event_refs evidence_refs created_at updated_at valid_from valid_until superseded_by_record_id decision why alternatives consequences user_intent what_happened outcomes confidence",
  "query versions list > rows 0": "version_id version_no change_kind change_reason changed_at changed_by_session_id title",
  "answer migrations": "answer projects_used scope",
  "feedback ID used": "record_id confidence signal projects_used",
  "context-brief refresh --project shop": REFRESHED,
  "context-brief status --project shop": DOCUMENT,
  "context-brief path --project shop": "project project_id current_file exists",
  "working-memory status --project shop": `${DOCUMENT} window_hours window_started_at recent_versions_considered`,
  curate: "projects curate_metrics events queue_health",
  status: `timestamp runtime connected_agents platforms ${COUNTS} sessions_indexed_count queue queue_health session_catalog projects schedule unscoped_sessions scope latest_ingest latest_curate recent_activity`,
  "status > queue_health":
    "degraded stale_running_count dead_letter_count oldest_running_age_seconds oldest_dead_letter_age_seconds advice",
  "queue --status done > jobs 0": "run_id status agent_type repo_path start_time error attempts max_attempts updated_at",
  "profile list > profiles 0": "source_profile display_name description source path record_count focus_rules",
  "profile show coding": "kind records records_by_kind records_by_status scope_count top_records",
  "memory reset --all --yes": "scope project dry_run deleted kept notes",
};
const ARGUMENTS = {
  lerim_context_brief: "project max_chars",
  lerim_working_memory: "project max_chars",
  lerim_context_answer: "question scope project verbose",
  lerim_context_search: "query scope project kind record_role status limit",
  lerim_records_list: "scope project kind record_role status source_profile source_session_id limit offset",
  lerim_context_feedback: "record_id signal note source_session_id",
  lerim_trace_submit: "trace_text source_name source_profile scope_type scope scope_label session_id filename_hint force",
  lerim_ingest_status: "scope project",
};
const lacking = (wanted: string, present: string[]) => wanted.split(" ").filter((name) => !present.includes(name));

describe("Python Lerim's interface", () => {
  it.each(Object.entries(FLAGS))("keeps the flags of %s", async (name, flags) => {
    let command = await buildProgram((one) => one === name.split(" ")[0]);
    for (const word of name.split(" ")) command = command.commands.find((child) => child.name() === word);
    const options = [command, ...command.commands].flatMap((one) => one.options);
    expect(
      lacking(
        flags,
        options.map(({ long }) => long.slice(2)),
      ),
    ).toEqual([]);
  });

  it.each(Object.entries(ARGUMENTS))("keeps the arguments of %s", (name, wanted) => {
    const tool = TOOLS.find((one) => one.name === name);
    expect(lacking(wanted, Object.keys({ ...tool.operation().input.shape, ...schemaOf(tool).properties }))).toEqual([]);
  });

  it("keeps the JSON keys of its commands", () => {
    const lerim = machine();
    writeClaudeSession(lerim.home, said(RULE));
    writeFile(join(lerim.home, "trace.json"), '[{"role":"human","content":"Hello"},{"role":"bot","text":"42"}]');
    for (const [entry, keys] of Object.entries(KEYS)) {
      const [command, way] = entry.split(" > ");
      const result = lerim.json(command.split(" ").map((word) => (word === "ID" ? lerim.records()[0].record_id : word)));
      const part = (way?.split(" ") ?? []).reduce((value, key) => value[key], result);
      expect.soft(lacking(keys, Object.keys(part)), entry).toEqual([]);
    }
  });

  it("keeps its scope ids", () => {
    const ids = [scopeOf("project", "/home/dev/shop"), scopeOf("domain", "support")].map(({ scope_id }) => scope_id);
    expect(ids).toEqual(["proj_545e4e1f711b", "scope_ed5f2c447c51"]);
  });
});

describe("a switch with a model in config.toml", () => {
  /** Python Lerim last ran on 10 March, and had extracted one session. */
  async function switching() {
    const [lerim, provider] = [machine(), await scriptedProvider(keepsRules)];
    const home = join(lerim.home, ".lerim");
    const model = `[roles.agent]\nprovider = "mlx"\nmodel = "m"\napi_base = "${provider.url}"\ntemperature = 1.0`;
    writeFile(
      join(home, "config.toml"),
      `${model}\n[server]\ningest_window_days = 7\n[cloud]\nendpoint = ""\n[projects]\nshop = "/work/shop"\n`,
    );
    const copy = [
      { role: "meta", source: "claude-code" },
      { role: "user", content: RULE, timestamp: "2026-03-03T10:00:00Z" },
    ];
    const path = writeFile(join(home, "cache", "traces", "claude", "paid.jsonl"), jsonLines(copy));
    mkdirSync(join(home, "index"));
    const tables = {
      "context.sqlite3": "create table schema_meta as select 'schema_version' as key, '9' as value",
      "index/sessions.sqlite3": `create table session_jobs as select 'paid' as run_id, 'claude' as agent_type, 'done' as status, 1 as attempts,
        '/work/shop' as repo_path, '${path}' as session_path, '2026-03-03T11:00:00+00:00' as created_at, '2026-03-03T11:00:00+00:00' as updated_at`,
    };
    for (const [file, statement] of Object.entries(tables)) {
      const database = openSqlite(join(home, file));
      database.exec(statement);
      database.close();
      utimesSync(join(home, file), new Date("2026-03-10"), new Date("2026-03-10"));
    }
    writeClaudeSession(lerim.home, said(RULE), { id: "paid" });
    writeClaudeSession(lerim.home, said("Never use the old queue."), { id: "history", at: "2025-01-01T10:00:00Z" });
    writeClaudeSession(lerim.home, said("Never skip the linter."), { id: "new", at: "2026-03-11T10:00:00Z" });
    const sent = async (...args) => {
      expect(await launch(lerim, args)).toMatchObject({ status: 0 });
      return provider.requests
        .splice(0)
        .flatMap(({ turns }) => turns.filter(({ from, earlier }) => from === "person" && !earlier).map(({ text }) => text));
    };
    return { ...lerim, sent };
  }

  it("pays only for what is new, also in a session that goes on", async () => {
    const lerim = await switching();
    expect(lerim.run(["init"]).stdout).toContain("Python Lerim's memory");
    expect(await lerim.sent("init", "--yes", "--skip-model")).toEqual(["Never skip the linter."]);
    expect(lerim.json(["session", "show", "paid"]).turns.map(({ text }) => text)).toEqual([RULE, "Understood."]);
    writeClaudeSession(lerim.home, [...said(RULE), ...said("Never force-push.")], { id: "paid" });
    expect(await lerim.sent("ingest")).toEqual(["Never force-push."]);
  });

  it("does not pay for the history when ingest comes first", async () => {
    expect(await (await switching()).sent("ingest")).toEqual(["Never skip the linter."]);
  });
});
