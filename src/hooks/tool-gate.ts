import type { HookCall } from "../connect/hooks/hook-call.js";
import type { Environment } from "../core/environment.js";
import { breaks, fitOf } from "../recall/triggers/match.js";
import type { ToolUse } from "../recall/triggers/tool-use.js";
import { readSettled, readTriggers } from "../runtime/trigger-cache.js";
import { traitsOf } from "../store/traits.js";

/**
 * Whether a record or a guard may match a tool call. This runs on every call, so it reads two small cache files, not the store.
 */
export function needsStore(call: HookCall, use: ToolUse, env: Environment): boolean {
  const triggers = traitsOf({ databaseUrl: env.vars.LERIM_DATABASE_URL }).isLocal ? readTriggers(env) : undefined;
  if (!triggers) return true;
  const settled = triggers.length > 0 ? readSettled(env, call.conversation, call.cwd) : undefined;
  return triggers.some((trigger) => {
    if (settled && !settled.scopes.includes(trigger.scope)) return false;
    if (trigger.guard) return call.tool?.pending && breaks(trigger, use);
    return !call.mute && !settled?.ids.includes(trigger.id) && fitOf(trigger, use) > 0;
  });
}
