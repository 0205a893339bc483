import { join } from "node:path";
import { DEFAULT_EMBEDDING_MODEL, loadConfig } from "../src/core/config/config.js";
import type { Environment } from "../src/core/environment.js";
import type { Operation } from "../src/operations/framework/contract.js";
import { perform } from "../src/operations/framework/operation.js";
import { OPERATIONS } from "../src/operations/index.js";
import { openStore } from "../src/store/open.js";
import { addRecords } from "./scale.js";
import { compared, medianOf, type Row, type Timing, timedHere } from "./timing.js";

const ROUNDS = 11;
const VOCABULARY = Array.from({ length: 20_000 }, (_, rank) => `${(rank + 400).toString(36)}word`);
const LISTS: [name: string, operation: Operation, input: object][] = [
  ["Records, first page", OPERATIONS.recordsBrowse, {}],
  ["Records, one scope", OPERATIONS.recordsBrowse, { scope: "custom:scope 0" }],
  ["Records, a filter that none meets", OPERATIONS.recordsBrowse, { kind: "decision" }],
  ["Records, two letters typed", OPERATIONS.recordsBrowse, { q: "b4" }],
  ["Review", OPERATIONS.reviewList, {}],
  ["Overview", OPERATIONS.overview, {}],
];

/** What the dashboard's pages ask for, at 100,000 records against 5,000. */
export async function* measureLists(env: Environment): AsyncGenerator<Row> {
  const [small, large] = [await homeWith(5000, env), await homeWith(100_000, env)];
  for (const [name, operation, input] of LISTS) {
    const p50 = async (at: Environment): Promise<Timing> => {
      const timings: Timing[] = [];
      for (let round = 0; round < ROUNDS; round++) timings.push(await timedHere(() => perform(operation, input, { env: at })));
      return medianOf(timings);
    };
    yield compared(`${name}, 100,000 records`, await p50(large), "at 5,000", await p50(small), Number.NaN);
  }
}

async function homeWith(records: number, base: Environment): Promise<Environment> {
  const env = { ...base, vars: { LERIM_HOME: join(base.home, String(records)) } };
  const store = await openStore(loadConfig(env));
  await addRecords(store, DEFAULT_EMBEDDING_MODEL, VOCABULARY, 0, records);
  await store.close();
  return env;
}
