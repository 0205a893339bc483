import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { inject, onTestFinished } from "vitest";
import { dumpOf, engineVariables } from "./engine.js";
import { residentProgram, suitsResident } from "./resident/index.js";
import { scratchFolder } from "./scratch.js";

export const CLI = resolve(import.meta.dirname, "../../dist/cli.js");

const runResident = inject("residentProgram") ? residentProgram(CLI) : undefined;

interface Options {
  cwd?: string;
  env?: Record<string, string>;
  input?: string | Buffer;
  /** For a test of what a process does as it starts or ends, which the resident one would not show. */
  ownProcess?: boolean;
}

/** The built program on a machine of its own: a temporary home, no PATH, and no download. */
export function machine(home = scratchFolder(), vars: Record<string, string> = {}) {
  const env = {
    HOME: home,
    USERPROFILE: home,
    PATH: "",
    HF_HUB_OFFLINE: "1",
    ...("LERIM_DATABASE_URL" in vars ? {} : engineVariables(join(home, ".lerim"))),
    ...vars,
  };

  function run(args: string[], options: Options = {}) {
    const spawn = { cwd: options.cwd ?? home, env: { ...env, ...options.env }, input: options.input };
    if (runResident && !options.ownProcess && suitsResident({ args, ...spawn })) return runResident({ args, ...spawn });
    return spawnSync(process.execPath, [CLI, ...args], { ...spawn, encoding: "utf8", maxBuffer: 1 << 28 });
  }

  /** What a command that must succeed prints with --json. */
  function json(args: string[], options?: Options) {
    const { status, stdout, stderr } = run([...args, "--json"], options);
    if (status !== 0) throw new Error(`lerim ${args.join(" ")} exited ${status}: ${stderr}${stdout.slice(0, 2000)}`);
    return JSON.parse(stdout);
  }

  /** A real MCP client, connected until the test ends. The server starts no ingest of its own unless `env` lets it. */
  async function mcp(options: Options & { name?: string } = {}) {
    const client = new Client({ name: options.name ?? "test", version: "0" });
    const server = {
      command: process.execPath,
      args: [CLI, "mcp"],
      cwd: options.cwd ?? home,
      env: { ...env, LERIM_DISABLE: "1", ...options.env },
    };
    await client.connect(new StdioClientTransport(server));
    onTestFinished(() => client.close());
    return client;
  }

  /** Current records other than episodes. */
  function records(...args: string[]) {
    return json(["context", "records", "--limit", "1000", ...args]).rows.filter((row) => row.kind !== "episode");
  }

  /** Every byte under Lerim's folder and in its database, for checks that some text is nowhere in it. */
  function storedBytes() {
    const folder = join(home, ".lerim");
    const files = existsSync(folder) || !env.LERIM_DATABASE_URL ? filesIn(folder) : [];
    return [...files, env.LERIM_DATABASE_URL ? dumpOf(env.LERIM_DATABASE_URL) : ""].join("\n");
  }

  return { home, env, run, json, mcp, records, storedBytes };
}

/** Each file's name and bytes. A running server may rename or remove one meanwhile, and then all are read again. */
function filesIn(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  try {
    return files.map((file) => file.name + readFileSync(join(file.parentPath, file.name), "latin1"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return filesIn(folder);
    throw error;
  }
}
