// Starting Node and compiling the bundle take most of a short command's time, so one resident process runs them in turn.
import { join } from "node:path";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";

const PATIENCE_MILLISECONDS = 180_000;

/** Servers, the holder of the catch-up lease, and the hook that reads descriptor 0 itself. */
const NEEDS_OWN_PROCESS = /^(?:mcp|serve|worker|catch-up|hook tool)\b/;
const READ_AT_NODE_START = /^(?:NODE_|TZ$|LANG$|LC_)/;

export interface Command {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  input?: string | Buffer;
}

/** Whether a command does the same in the resident process as in one of its own. */
export function suitsResident({ args, env }: Command): boolean {
  return !NEEDS_OWN_PROCESS.test(args.join(" ")) && !Object.keys(env).some((name) => READ_AT_NODE_START.test(name));
}

/** Runs commands of the program at `cli` as `spawnSync` would. The process starts with the first, and ends with this one. */
export function residentProgram(cli: string) {
  let relay: ReturnType<typeof startRelay> | undefined;
  return (command: Command): { status: number | null; signal: string | null; stdout: string; stderr: string } => {
    relay ??= startRelay(cli);
    const { port, replies } = relay;
    const before = Atomics.load(replies, 0);
    port.postMessage(command);
    // The count decides, since the notification of an earlier reply can arrive during this wait.
    while (Atomics.load(replies, 0) === before) {
      if (Atomics.wait(replies, 0, before, PATIENCE_MILLISECONDS) !== "timed-out") continue;
      relay = undefined;
      throw new Error(`lerim ${command.args.join(" ")} did not end.`);
    }
    return receiveMessageOnPort(port)?.message;
  };
}

function startRelay(cli: string) {
  const { port1, port2 } = new MessageChannel();
  const replies = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { cli, port: port2, replies };
  new Worker(join(import.meta.dirname, "relay.mjs"), { workerData, transferList: [port2], execArgv: [] }).unref();
  return { port: port1, replies };
}
