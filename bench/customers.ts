import type { Environment } from "../src/core/environment.js";
import { scopeOf } from "../src/core/scope.js";
import { perform } from "../src/operations/framework/operation.js";
import { OPERATIONS } from "../src/operations/index.js";
import { openPostgresStore } from "../src/store/postgres/open.js";
import { partitionOf } from "../src/store/search/partitions.js";
import { batches, type Store } from "../src/store/store.js";
import { type Cluster, queryOn } from "../test/support/postgres.js";
import { compared, medianOf, type Row, type Timing, timedHere } from "./timing.js";

const DESK = scopeOf("domain", "desk");
const [FEW, MANY] = [1000, 100_000];
const ROUNDS = 60;
const AT = "2026-03-02T10:00:00.000Z";
/** All customers share these messages: the worst case for the keyword index, since a query matches every customer's rows. */
const SAID = [
  "I prefer parcels left at the kiosk.",
  "Where is the refund for my lamp?",
  "The refund for the lamp is on its way.",
];
const GOODS = "lamp kettle sofa rug mirror clock stool vase desk shelf".split(" ");
const READS = {
  brief: {},
  search: { query: "refund for a lamp parcel" },
  answer: { question: "Where should parcels be left?" },
  recordsList: {},
};

/** Times each read operation for one customer, with a limited token, among 100,000 customers and among 1,000. */
export async function* measureCustomers(cluster: Cluster, base: Environment): AsyncGenerator<Row> {
  const [few, many] = [await deskWith(FEW, cluster, base), await deskWith(MANY, cluster, base)];
  const grant = { name: "bot", access: "read" as const, scopes: [DESK] };
  for (const [name, input] of Object.entries(READS)) {
    const read = (env: Environment, customer: number): Promise<Timing> =>
      timedHere(async () => {
        const reply = await perform(OPERATIONS[name as "brief"], { ...input, user_id: `c${customer}` }, { env, grant });
        if (!JSON.stringify(reply).includes("kiosk")) throw new Error(`${name} did not give the customer's record.`);
      });
    const [small, large]: [Timing[], Timing[]] = [[], []];
    for (let round = 1; round <= ROUNDS; round++) {
      small.push(await read(few, Math.floor((round * FEW) / ROUNDS)));
      large.push(await read(many, Math.floor((round * MANY) / ROUNDS)));
    }
    yield {
      ...compared(`${name} for one of 100,000 customers`, medianOf(large), "of 1,000", medianOf(small), 2),
      cpuRatio: undefined,
    };
  }
}

async function deskWith(customers: number, cluster: Cluster, base: Environment): Promise<Environment> {
  await queryOn(`${cluster.url}postgres`, `create database desk_${customers}`);
  const url = `${cluster.url}desk_${customers}`;
  const env = { ...base, vars: { LERIM_DATABASE_URL: url, HF_HUB_OFFLINE: "1" } };
  const policy = GOODS.map((good) => `Supervisor: Never refund a ${good} before the ${good} has come back.`).join("\n");
  await perform(OPERATIONS.traceSubmit, { trace_text: policy, scope: "domain:desk", source_profile: "support" }, { env });
  const store = await openPostgresStore(url);
  const numbers = Array.from({ length: customers }, (_, at) => at + 1);
  for (const some of batches(numbers, 2000)) await store.transaction((writing) => addCustomers(writing, some));
  await store.close();
  await queryOn(url, "vacuum analyze");
  return env;
}

/** Inserts the rows of one short conversation and one record for each customer directly, bypassing ingest. */
async function addCustomers(store: Store, numbers: number[]): Promise<void> {
  const owners = numbers.map((number) => ({ key: 100 + number, scope_id: DESK.scope_id, user_id: `c${number}` }));
  const session = {
    agent: "bot",
    profile: "support",
    captured_at: AT,
    content_hash: "x",
    extracted_hash: "x",
    passage_count: SAID.length,
  };
  await store.insertMany(
    "sessions",
    owners.map((owner) => ({ ...owner, ...session, session_id: `t${owner.key}` })),
  );
  const turns = owners.flatMap((owner) =>
    SAID.map((text, at) => ({ owner, text, turn: at + 1, isUser: at < 2, id: owner.key * 2 ** 24 + 2 * at + Number(at < 2) })),
  );
  await store.insertMany(
    "turns",
    turns.map(({ owner, text, turn, isUser, id }) => {
      const speaker = isUser ? ("user" as const) : ("assistant" as const);
      return {
        session_key: owner.key,
        turn,
        speaker,
        actor: speaker,
        text,
        at: AT,
        state: "live" as const,
        fingerprint: String(id),
      };
    }),
  );
  await store.insertMany(
    "passages",
    turns.map(({ id, turn, text }) => ({ id, turn, start: 0, length: text.length })),
  );
  await store.keywords.add(
    "passages",
    turns.map(({ id, owner, text }) => ({ id, scope: partitionOf(owner), text })),
  );

  const body = SAID[0] as string;
  const times = { valid_from: AT, created_at: AT, updated_at: AT, said_at: AT };
  const record = { kind: "preference", record_role: "general", status: "active", origin: "local", whose: "customer" } as const;
  await store.insertMany(
    "records",
    owners.map((owner) => ({
      ...owner,
      ...record,
      ...times,
      record_id: `rec_${owner.key}`,
      title: body,
      body,
      confidence: 0.5,
      source_profile: "support",
    })),
  );
  const quote = { position: 0, version_no: 1, turn: 1, speaker: "user", actor: "user", quote: body, at: AT } as const;
  await store.insertMany(
    "evidence",
    owners.map(({ key }) => ({ ...quote, record_id: `rec_${key}`, session_key: key, session_id: `t${key}` })),
  );
  await store.keywords.add(
    "records",
    owners.map((owner) => ({ id: owner.key, scope: partitionOf(owner), text: body })),
  );
}
