import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, it } from "vitest";
import { CLI, machine } from "../support/lerim.js";

const DOCS = resolve(import.meta.dirname, "../../docs");

it.skipIf(process.platform === "win32").each([
  [
    "traces.md",
    [
      /ticket-7315/,
      /workflow_id: billing-refunds/,
      /source_artifacts/,
      /Never restart orders-db/,
      /No durable record/,
      /domain:checkout/,
    ],
  ],
  ["trace-folders.md", [/approved by the billing team/]],
  ["profiles.md", [/approved by the landlord/]],
  ["cleaning-traces.md", [/The refund for \[invoice\]/]],
])("the commands in %s run as written", (page, expected) => {
  const { home, env } = machine();
  cpSync(join(DOCS, "examples"), join(home, "docs/examples"), { recursive: true });
  const blocks = [...readFileSync(join(DOCS, page), "utf8").matchAll(/```sh\n([^`]+)```/g)].map(([, block]) => block);
  const script = ['lerim() { node "$CLI" "$@"; }', ...blocks].join("\n");
  const vars = { ...env, CLI, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };

  const { status, stdout, stderr } = spawnSync("/bin/sh", ["-ec", script], { cwd: home, env: vars, encoding: "utf8" });

  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  for (const pattern of expected) expect(stdout).toMatch(pattern);
});
