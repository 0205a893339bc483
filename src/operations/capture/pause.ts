import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { connectedSourceOf } from "../../ingest/capture/connected-sources.js";
import { logPausedTurns, openPauseFilter } from "../../ingest/capture/pause-filter.js";
import { endPause, pausedSince, startPause } from "../../runtime/pause.js";
import { hasStore } from "../../store/open.js";
import { listConnections } from "../../store/sessions/connections.js";
import type { Context } from "../framework/contract.js";
import { operation } from "../framework/operation.js";

export const pause = operation({
  summary:
    "Stop the hooks' injection, and never capture what is said to this machine's agents until you resume. Submitted traces are still stored.",
  access: "host",
  input: z.object({}),
  async run(_input, { env }) {
    startPause(env);
    return { paused: true, since: pausedSince(env) };
  },
});

export const resume = operation({
  summary: "Start capture and injection again.",
  access: "host",
  input: z.object({}),
  async run(_input, context) {
    const since = pausedSince(context.env);
    if (since) endPause(context.env, await survey(since, context));
    return { paused: false, was_paused: since !== undefined };
  },
});

/**
 * Logs which turns were added during the pause, and returns the agents whose sessions could all be checked. Some transcripts have
 * no timestamps, so their paused turns cannot be told from later ones once capture has resumed.
 */
async function survey(since: string, { config, env, store: open }: Context): Promise<string[]> {
  if (!hasStore(config)) return [];
  try {
    const store = await open();
    const sources = (await listConnections(store)).map((connection) => connectedSourceOf(connection, env));
    return await logPausedTurns(store, openPauseFilter(config, env), sources, since);
  } catch (error) {
    // Resume anyway. With no agent marked as checked, capture drops every turn that may date from the pause.
    if (error instanceof LerimError) return [];
    throw error;
  }
}
