import { closeSync, createReadStream, createWriteStream, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Environment, resolvePath } from "../../core/environment.js";
import { statOf } from "../../sources/files.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Calls `read` with a regular file's path and a name for messages. A pipe or `-` (stdin) is first copied to a temporary file. */
export async function withInputFile<Result>(
  typed: string,
  env: Environment,
  read: (file: string, name: string) => Promise<Result>,
): Promise<Result> {
  const path = resolvePath(env, typed);
  const stats = statOf(path);
  if (typed !== "-" && !stats?.isFIFO() && !stats?.isSocket()) return read(path, path);

  // A pipe can be read only once and may not fit in memory, so copy it. The copy is unredacted, and must not outlive the process.
  const copy = process.platform === "linux" ? namelessFile() : fileRemovedOnSignal();
  try {
    await pipeline(typed === "-" ? process.stdin : createReadStream(path), createWriteStream(copy.path, { mode: 0o600 }));
    return await read(copy.path, typed === "-" ? "standard input" : path);
  } finally {
    copy.remove();
  }
}

interface TemporaryFile {
  path: string;
  remove(): void;
}

/** An open but unlinked file, which is freed even if the process is killed. Only Linux can reopen one, through /proc/self/fd. */
function namelessFile(): TemporaryFile {
  const folder = mkdtempSync(join(tmpdir(), "lerim-"));
  const descriptor = openSync(join(folder, "input"), "w", 0o600);
  rmSync(folder, { recursive: true });
  return { path: `/proc/self/fd/${descriptor}`, remove: () => closeSync(descriptor) };
}

function fileRemovedOnSignal(): TemporaryFile {
  const folder = mkdtempSync(join(tmpdir(), "lerim-"));
  const remove = (): void => {
    for (const signal of SIGNALS) process.off(signal, end);
    rmSync(folder, { recursive: true, force: true });
  };
  const end = (signal: NodeJS.Signals): void => {
    remove();
    // Windows cannot send SIGHUP.
    process.kill(process.pid, signal === "SIGHUP" ? "SIGTERM" : signal);
  };
  for (const signal of SIGNALS) process.on(signal, end);
  return { path: join(folder, "input"), remove };
}
