import type { Config } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { endPause, pausedSince } from "../../runtime/pause.js";
import { hasStore } from "../../store/open.js";
import { listConnections } from "../../store/sessions/connections.js";
import type { Store } from "../../store/store.js";
import { connectedSourceOf } from "./connected-sources.js";
import { logPausedTurns, openPauseFilter } from "./pause-filter.js";

interface Machine {
  config: Config;
  env: Environment;
  store(): Promise<Store>;
}

/** Ends the pause. False if there was none. */
export async function resumeCapture(machine: Machine): Promise<boolean> {
  const since = pausedSince(machine.env);
  if (since) endPause(machine.env, await survey(since, machine));
  return since !== undefined;
}

/**
 * Logs which turns were added during the pause, and returns the agents whose sessions could all be checked. Some transcripts have
 * no timestamps, so their paused turns cannot be told from later ones once capture has resumed.
 */
async function survey(since: string, { config, env, store: open }: Machine): Promise<string[]> {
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
