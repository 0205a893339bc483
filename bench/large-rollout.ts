import { join } from "node:path";
import { writeRolloutOfImages } from "../test/support/rollout.js";
import { firstIngest, MEMORY_LIMIT } from "./first-ingest.js";
import { CLI, MEGABYTE, type Row, sized, timed } from "./timing.js";

const RULE = "Never run migrations against staging on Fridays, because nobody is on call.";

/** Peak memory while ingesting one Codex rollout that is mostly images. The rule on its last line shows that all was read. */
export function* measureLargeRollout(scratch: string, megabytes: number): Generator<Row> {
  const home = join(scratch, "home");
  writeRolloutOfImages(home, megabytes * MEGABYTE, RULE);
  const { peak } = firstIngest(home);
  const { stdout } = timed({ words: [process.execPath, CLI, "context", "records", "--json"], env: { HOME: home }, cwd: home });
  if (!stdout.includes(RULE)) throw new Error("The rule at the end of the rollout was not learnt.");
  yield sized(`A rollout of ${megabytes} MB, memory`, peak, "limit", MEMORY_LIMIT, 1);
}
