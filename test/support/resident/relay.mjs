// A thread that talks to the host, since the test's own thread is blocked in Atomics.wait until the command has ended.
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { workerData } from "node:worker_threads";

const { cli, port, replies } = workerData;
// The host collects garbage after each command, and must not lose its compiled code to that.
const HOST_FLAGS = ["--expose-gc", "--no-flush-bytecode", "--single-threaded-gc"];
let host;

port.on("message", async (command) => {
  if (!host?.isAlive()) host = startHost();
  port.postMessage(await host.run(command));
  Atomics.add(replies, 0, 1);
  Atomics.notify(replies, 0);
});

/** A command that crashes or calls `process.exit` ends the host, and has the host's exit status. */
function startHost() {
  const [stdout, stderr] = [outputFile(), outputFile()];
  const stdio = ["ignore", stdout.descriptor, stderr.descriptor, "ipc"];
  const child = fork(join(import.meta.dirname, "host.cjs"), [cli], {
    env: {},
    execArgv: HOST_FLAGS,
    stdio,
    serialization: "advanced",
  });
  let settle;
  const finish = (status, signal) => settle({ status, signal, stdout: stdout.readNew(), stderr: stderr.readNew() });
  child.on("message", (status) => finish(status, null));
  child.on("exit", (status, signal) => {
    finish(status, signal);
    for (const { descriptor } of [stdout, stderr]) closeSync(descriptor);
  });
  const run = (command) =>
    new Promise((resolve) => {
      settle = resolve;
      child.send(command);
    });
  return { run, isAlive: () => child.connected };
}

/** An unlinked file. Node writes to a file synchronously, so all of a command's output is there when its status arrives. */
function outputFile() {
  const path = join(tmpdir(), `lerim-output-${randomUUID()}`);
  const descriptor = openSync(path, "a+", 0o600);
  rmSync(path);
  let position = 0;
  function readNew() {
    const bytes = Buffer.alloc(fstatSync(descriptor).size - position);
    position += readSync(descriptor, bytes, 0, bytes.length, position);
    return bytes.toString();
  }
  return { descriptor, readNew };
}
