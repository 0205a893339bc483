import { readSync } from "node:fs";
import { currentEnvironment } from "../core/environment.js";
import { messageOf } from "../core/errors.js";
import { tryJson } from "../core/json.js";
import { answerHook, type HookCommand } from "./answer.js";

const STDIN_MILLISECONDS = 500;

/** Answers a hook. Even bad usage does not exit 2, which clients read as an order to block. */
async function runHook(command: HookCommand, flags: string[]): Promise<void> {
  const home = flagValue(flags, "--lerim-home");
  if (home) process.env.LERIM_HOME = home;

  try {
    const chunks: Buffer[] = [];
    const payload = (command === "tool" && readAtOnce(chunks)) || (await readPayload(chunks));
    const reply = await answerHook(command, flagValue(flags, "--agent") ?? "", payload, currentEnvironment());
    if (reply || flags.includes("--json")) writeReply(`${JSON.stringify(reply ?? {})}\n`);
  } catch (error) {
    process.stderr.write(`lerim: ${messageOf(error)}\n`);
    process.exitCode = 1;
  }
}

function writeReply(text: string): void {
  // A client that has stopped listening needs no reply.
  process.stdout.on("error", () => {}).write(text);
}

function flagValue(flags: string[], name: string): string | undefined {
  const joined = flags.find((flag) => flag.startsWith(`${name}=`));
  return flags.includes(name) ? flags[flags.indexOf(name) + 1] : joined?.slice(name.length + 1);
}

/**
 * Tries to get the whole payload in one synchronous read. Setting up `process.stdin` would add a fifth to Node's start-up time.
 */
function readAtOnce(chunks: Buffer[]): unknown {
  const bytes = Buffer.allocUnsafe(1 << 16);
  try {
    chunks.push(bytes.subarray(0, readSync(0, bytes)));
  } catch {
    // EAGAIN: stdin is a non-blocking pipe with no data yet.
    return undefined;
  }
  return tryJson(new TextDecoder().decode(chunks[0]));
}

// Reads stdin until it ends or goes idle, since a client may leave the pipe open after the payload.
function readPayload(chunks: Buffer[]): Promise<unknown> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(idleTimer);
      process.stdin.destroy();
      resolve(tryJson(new TextDecoder().decode(Buffer.concat(chunks))));
    };
    const idleTimer = setTimeout(() => setImmediate(finish), STDIN_MILLISECONDS);
    process.stdin.on("end", finish).on("error", finish);
    process.stdin.on("data", (chunk) => {
      chunks.push(chunk);
      idleTimer.refresh();
    });
  });
}

void runHook(process.argv[3] as HookCommand, process.argv.slice(4));
