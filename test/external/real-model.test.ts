import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

const RULE = "Never run migrations against staging on Fridays.";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

// A model this small shows that the protocol works and that nonsense is kept out. It says nothing about quality.
it("reads through llama.cpp, and stores nothing that the session does not say", { timeout: 1_800_000 }, async () => {
  const folder = execFileSync(resolve(import.meta.dirname, "../../.ci/install-small-model"), { encoding: "utf8" }).trim();
  const [lerim, port] = [machine(), await freePort()];
  const flags = [
    "--model",
    join(folder, "model.gguf"),
    "--host",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--ctx-size",
    "2048",
    "--temp",
    "0",
    "--threads",
    "1",
  ];
  const server = spawn(join(folder, "prefix", "bin", "llama-server"), flags, { env: { HOME: lerim.home }, stdio: "ignore" });
  onTestFinished(() => void server.kill("SIGKILL"));
  await vi.waitFor(async () => expect((await fetch(`http://127.0.0.1:${port}/health`)).ok).toBe(true), {
    timeout: 120_000,
    interval: 250,
  });

  writeFile(join(lerim.home, ".lerim", "config.toml"), "[extract]\noutput_tokens = 1000\ntimeout_seconds = 1500\n");
  lerim.json(["models", "use", "llama.cpp", "small", "--api-base", `http://127.0.0.1:${port}`]);
  writeClaudeSession(lerim.home, [{ user: RULE }, { assistant: "Noted." }]);
  const result = JSON.parse(lerim.run(["ingest", "--json"]).stdout);
  expect(result.model_usage.calls).toBeGreaterThan(0);
  // On another processor it may ramble up to the limit, which must be reported as just that.
  expect(result.pages_read === 1 || /JSON asked for|before it had finished/.test(result.failures[0].error)).toBe(true);
  expect(result.model_usage.input_tokens).toBeGreaterThan(300);
  for (const { evidence } of lerim.records("--status", "all")) expect(RULE).toContain(evidence[0].quote);
});
