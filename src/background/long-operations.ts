import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type { Environment } from "../core/environment.js";
import { type ErrorCode, LerimError, messageOf } from "../core/errors.js";
import { randomId } from "../core/hash.js";
import { asObject, isObject, type JsonObject, tryJson } from "../core/json.js";
import type { Log } from "../runtime/server/log.js";
import { startChild } from "./child.js";

/** Operations that can block the event loop for minutes. Each has a CLI command of the same name, with its inputs as flags. */
export const LONG_OPERATIONS = ["ingest", "curate", "index"] as const;
export type LongOperation = (typeof LONG_OPERATIONS)[number];

/** Runs the operation in a child process, so that the server can keep answering requests. */
async function runInChild(name: LongOperation, input: JsonObject, env: Environment, signal: AbortSignal): Promise<JsonObject> {
  const flags = Object.entries(input).flatMap(([key, value]) => {
    const flag = `--${key.replaceAll("_", "-")}`;
    return value === true ? flag : value === false || value === undefined ? [] : `${flag}=${value}`;
  });
  const child = startChild([name, "--json", ...flags], env, { stdio: ["ignore", "pipe", "ignore"], signal });
  const ended = new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
  const [output] = await Promise.all([text(child.stdout as Readable), ended]);
  const result = tryJson(output);
  if (!isObject(result)) throw new Error(`The ${name} ended with no result. To see why, run: lerim ${name}`);
  if (result.error !== true) return result;
  throw result.type === "failed"
    ? new Error(String(result.message))
    : new LerimError(result.type as ErrorCode, String(result.message));
}

export const MOST_AT_ONCE = 4;

/** A server's long operations. Identical requests share one run, and every run is stopped with the server. */
export interface LongOperations {
  /** Undefined if too many are running. */
  start(name: LongOperation, input: JsonObject): { job_id: string; result: Promise<JsonObject> } | undefined;
}

export function longOperations(env: Environment, log: Log, stopped: AbortSignal): LongOperations {
  const running = new Map<string, ReturnType<LongOperations["start"]>>();
  return {
    start(name, input) {
      const key = JSON.stringify([name, input]);
      const shared = running.get(key);
      if (shared) return shared;
      if (running.size >= MOST_AT_ONCE) return undefined;
      const job_id = randomId("job");
      const result = runInChild(name, input, env, stopped).finally(() => running.delete(key));
      result.then(
        (done) => log(done.code ? "warning" : "info", name, `Finished the ${name}.`, { job_id, ...countsIn(done) }),
        (error) => {
          // These errors' messages quote the request, which must not be logged, so only the code is.
          const reason =
            error instanceof LerimError && ["usage", "not_found"].includes(error.code) ? error.code : messageOf(error);
          if (!stopped.aborted) log("error", name, `The ${name} failed: ${reason}`, { job_id });
        },
      );
      running.set(key, { job_id, result });
      return { job_id, result };
    },
  };
}

function countsIn(result: JsonObject): JsonObject {
  const figures = Object.entries({ ...result, ...asObject(result.curate_metrics) });
  return Object.fromEntries(figures.filter(([, value]) => typeof value === "number" && value > 0));
}
