import * as z from "zod";
import { runCatchUp } from "../../background/catch-up.js";
import { checkCode } from "../../background/check-code.js";
import { findClient } from "../../connect/clients.js";
import { readLedger } from "../../connect/ledger.js";
import type { Environment } from "../../core/environment.js";
import { now } from "../../core/time.js";
import { detectAll } from "../../ingest/capture/connected-sources.js";
import { noteFault } from "../../runtime/faults.js";
import { everConnected, saveConnection } from "../../store/sessions/connections.js";
import type { Context } from "../framework/contract.js";
import { operation, perform } from "../framework/operation.js";
import { readIfModel } from "../learn/by-model.js";
import { syncIfSharing } from "../team/team-upkeep.js";
import { ingest, ingestSessions } from "./ingest.js";

const ingestRequested = operation({
  summary: "Ingest, with the agents that have held their first session since they were connected.",
  access: "host",
  input: z.object({ agents: z.array(z.string()) }),
  async run({ agents }, context) {
    await adopt(agents, context);
    return ingestSessions(ingest.input.parse({}), context);
  },
});

const readIdle = operation({
  summary: "Have the configured model, if there is one, read the sessions that have gone idle.",
  access: "host",
  input: z.object({}),
  run: (_input, context) => readIfModel(context, { dueBy: now(), unasked: true }),
});

const checkRecords = operation({
  summary: "Check the files and identifiers that records name against their repositories.",
  access: "host",
  input: z.object({}),
  run: async (_input, context) => checkCode(await context.store(), context.env),
});

const syncRequested = operation({
  summary: "Sync with the team, if anything is shared.",
  access: "host",
  input: z.object({}),
  run: (_input, context) => syncIfSharing(context),
});

/** The entry point of the detached background process that hooks start: ingests, then runs the slower follow-up steps. */
export async function catchUp(env: Environment): Promise<void> {
  await runCatchUp(env, (agents) => perform(ingestRequested, { agents }, { env }));
  // These run after the ingest lease is released, so that no hook and no later ingest waits on a model or the team's server.
  await perform(readIdle, {}, { env }).catch((error) => noteFault(env, "reading", error));
  await perform(checkRecords, {}, { env }).catch((error) => noteFault(env, "code check", error));
  await perform(syncRequested, {}, { env }).catch((error) => noteFault(env, "sync", error));
}

// Connects agents whose session folder did not exist at setup: a client creates it with its first session. An agent that the user
// disconnected stays disconnected.
async function adopt(agents: string[], { env, store: open }: Context): Promise<void> {
  const store = await open();
  if (!(await everConnected(store))) return;
  const wanted = [...agents, ...readLedger(env).map(({ client }) => findClient(client)?.source)];
  for (const connection of detectAll(env)) {
    if (wanted.includes(connection.agent) && !(await everConnected(store, connection.agent)))
      await saveConnection(store, connection);
  }
}
