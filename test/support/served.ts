import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { CLI, machine } from "./lerim.js";
import { scratchFolder, writeFile } from "./scratch.js";

const UNSCHEDULED = "[server]\ningest_interval_minutes = 0\ncurate_interval_minutes = 0\n";

/** A machine whose agents hold the bundled example history. */
export function exampleMachine(config = UNSCHEDULED) {
  const home = scratchFolder();
  cpSync(join(import.meta.dirname, "../../examples/home"), home, { recursive: true });
  writeFile(join(home, ".lerim/config.toml"), config);
  return machine(home);
}

export function quietMachine(more = "") {
  const lerim = machine();
  writeFile(join(lerim.home, ".lerim/config.toml"), UNSCHEDULED + more);
  return lerim;
}

/** A command that runs until the test ends, and what it has printed so far. */
export function keepRunning(lerim: ReturnType<typeof machine>, args: string[]) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: lerim.home,
    env: lerim.env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  let printed = "";
  child.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  return { started: Promise.race([once(child.stdout, "data"), closed]), printed: () => printed };
}

/** The real server on a free port. */
export async function serve(lerim: ReturnType<typeof machine>) {
  const server = keepRunning(lerim, ["serve", "--port", "0", "--json"]);
  await server.started;
  const { url, token_file } = JSON.parse(server.printed());
  const token = readFileSync(token_file, "utf8");

  /** A GET, or with a body a POST. */
  async function call(path: string, body?: unknown, headers: Record<string, string> = {}) {
    const reply = await fetch(url + path, {
      method: body === undefined ? "GET" : "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
      body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
    });
    return { status: reply.status, headers: reply.headers, body: await reply.json() };
  }

  const link = () => lerim.json(["dashboard", "--no-open"]).url;

  /** The header of a signed-in dashboard. */
  async function asPerson() {
    const { body } = await call("/api/sign-in", { pass: link().split("#pass=")[1] });
    return { authorization: `Bearer ${body.session}` };
  }

  return { url, token, call, link, asPerson };
}
