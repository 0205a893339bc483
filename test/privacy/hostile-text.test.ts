import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { printable } from "../../src/core/text.js";
import { machine } from "../support/lerim.js";

const HOSTILE = "../../../../x\\..\\y\x1b]0;title\x07\x1b[2J\x9b31m$(touch pwned);'`![i](http://h/i)<img src=x>\n# Heading";

it("keeps a hostile transcript, session id and scope name as text, wherever they are printed or written", async () => {
  const lerim = machine();
  const trace_text = JSON.stringify([{ role: "user", content: `Never run migrations on Fridays. ${HOSTILE}` }]);
  const names = { scope: HOSTILE, session_id: HOSTILE, source_name: HOSTILE, filename_hint: HOSTILE };
  const submitted = await (await lerim.mcp()).callTool({
    name: "lerim_trace_submit",
    arguments: { trace_text, scope_type: "domain", ...names },
  });
  expect(submitted.structuredContent.retry_command).toMatch(/^lerim trace retry [\w/.-]+$/);
  const [{ scope }] = lerim.json(["scope", "list"]).rows;
  const [{ session_id }] = lerim.json(["session", "list"]).rows;
  const { record_id } = lerim.json(["remember", HOSTILE, "--in", scope]);

  const commands = [
    ...["scope list", "session list", "trace submissions", "search heading", "export", "status"].map((words) => words.split(" ")),
    ...[
      ["why", record_id],
      ["session", "show", session_id],
      ["context-brief", "refresh", "--in", scope],
      ["forget", "--in", scope, "--dry-run"],
    ],
  ];
  for (const args of commands) {
    const { status, stdout, stderr } = lerim.run(args);
    expect([status, stdout + stderr], args[0]).toEqual([0, printable(stdout + stderr)]);
  }
  const markdown = lerim.run(["export", "--format", "markdown"]).stdout;
  expect(markdown).toContain("\\<img src=x\\>");
  expect(markdown).not.toMatch(/(?<!\\)[<[]|^# Heading/m);
  expect(readdirSync(lerim.home)).toEqual([".lerim"]);
  for (const path of readdirSync(join(lerim.home, ".lerim"), { recursive: true })) expect(path).toMatch(/^[\w./\\-]+$/);
});
