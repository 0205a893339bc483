import type { Config } from "../core/config/config.js";
import type { Scope } from "../core/scope.js";
import type { StoredSession } from "../core/session.js";
import { addSeconds, now } from "../core/time.js";
import { markDue, markUnread } from "../store/readings.js";
import type { Store } from "../store/store.js";
import { findSource } from "./capture/connected-sources.js";
import { predatesSwitch } from "./capture/from-python.js";

/**
 * If a model is configured, schedules it to read the session: an agent's session once it has been idle, a trace at once. Sessions
 * from before the model was configured are never scheduled, so they cost nothing until the person asks.
 */
export async function scheduleReading(store: Store, session: StoredSession, scope: Scope, config: Config): Promise<void> {
  const { roles, extract } = config.settings;
  if (!roles.agent.provider || !extract.use_model) return;
  if (scope.scope_type === "project" && predatesSwitch(session, config)) return;
  // An unchanged session is only extracted again when forced, so the model rereads it from the first turn.
  if (session.content_hash === session.extracted_hash) await markUnread(store, session.key, 1);
  const [lastActive = now()] = [
    session.turns
      .flatMap(({ at }) => at ?? [])
      .sort()
      .at(-1) ?? now(),
    now(),
  ].sort();
  await markDue(store, session.key, addSeconds(lastActive, findSource(session.agent) ? 60 * extract.idle_minutes : 0));
}
