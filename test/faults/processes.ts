import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { CLI } from "../support/lerim.js";
import { jsonLines } from "../support/scratch.js";

/** `npm run test:faults` sets this, for the figures in docs/faults.md. */
export const LONG = process.env.LERIM_LONG_FAULTS === "1";

/** Runs the program without blocking, and kills it after some milliseconds if asked to. */
export async function launch(lerim, args: string[], { input = "", killAfter = undefined as number | undefined } = {}) {
  const started = performance.now();
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: lerim.home,
    env: { ...lerim.env, ...(args[0] === "mcp" && { LERIM_DISABLE: "1" }) },
  });
  child.stdin.on("error", () => {}).end(input);
  const timer = killAfter === undefined ? undefined : setTimeout(() => child.kill("SIGKILL"), killAfter);
  const [stdout, stderr, [status, signal]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  clearTimeout(timer);
  return { stdout, stderr, status, killed: signal === "SIGKILL", milliseconds: performance.now() - started };
}

/** What an MCP client sends to submit one message. */
export function submission(session_id: string, content: string) {
  const trace = { trace_text: JSON.stringify([{ role: "user", content }]), session_id, scope_type: "domain", scope: "desk" };
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "0" } };
  return jsonLines([
    { jsonrpc: "2.0", id: 1, method: "initialize", params: hello },
    { jsonrpc: "2.0", method: "notifications/initialized" },
    { jsonrpc: "2.0", id: 2, method: "tools/call", params: { name: "lerim_trace_submit", arguments: trace } },
  ]);
}

/** A word that no other number gives, and that holds no other. */
export function wordFor(number: number) {
  return `zq${[...String(number).padStart(5, "0")].map((digit) => "bcdfghjklm"[digit]).join("o")}x`;
}
