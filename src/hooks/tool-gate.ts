import type { HookCall } from "../connect/hooks/hook-call.js";
import type { Environment } from "../core/environment.js";
import { fitOf, violatesGuard } from "../recall/triggers/match.js";
import type { ToolUse } from "../recall/triggers/tool-use.js";
import { readToolHookCache, readTriggers } from "../runtime/trigger-cache.js";
import { traitsIn } from "../store/traits.js";

/**
 * Whether a record or a guard may match a tool call. This runs on every call, so it reads two small cache files, not the store.
 */
export function needsStore(call: HookCall, use: ToolUse, env: Environment): boolean {
  const triggers = traitsIn(env).isLocal ? readTriggers(env) : undefined;
  if (!triggers) return true;
  const settled = triggers.length > 0 ? readToolHookCache(env, call.conversation, call.cwd) : undefined;
  return triggers.some((trigger) => {
    if (settled && !settled.scopes.includes(trigger.scope)) return false;
    if (trigger.guard) return call.tool?.pending && violatesGuard(trigger, use);
    return !call.mute && !settled?.ids.includes(trigger.id) && fitOf(trigger, use) > 0;
  });
}
