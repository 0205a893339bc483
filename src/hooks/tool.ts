import { refreshTriggers } from "../background/refresh-triggers.js";
import type { HookCall } from "../connect/hooks/hook-call.js";
import type { Environment } from "../core/environment.js";
import { recallForTool, refusalOf } from "../recall/triggers/serve.js";
import type { ToolUse } from "../recall/triggers/tool-use.js";
import { pausedSince } from "../runtime/pause.js";
import { writePrivate } from "../runtime/private-files.js";
import { readTriggers, type ToolHookCache, toolHookCachePath, triggersStamp } from "../runtime/trigger-cache.js";
import { listInjections } from "../store/records/injections.js";
import { listTriggers } from "../store/records/triggers.js";
import type { Store } from "../store/store.js";
import { type HookReply, injectionsInContext, noteServed, withConversation } from "./conversation.js";

/** Refuses a tool call that a guard forbids, or gives the records that apply to it and are new to the conversation. */
export function serveTool(call: HookCall, use: ToolUse, env: Environment): Promise<HookReply | undefined> {
  return withConversation(call, env, async (store, selection, config) => {
    if (!readTriggers(env)) await refreshTriggers(store, env);
    const stamp = store.traits.isLocal ? triggersStamp(env) : undefined;
    const { max_chars } = config.settings.brief;
    const refusal = call.tool?.pending ? await refusalOf(store, selection, use, max_chars) : undefined;
    // Refuse the call even if the store is too busy to log the refusal.
    if (refusal && !pausedSince(env)) await noteServed(store, call, "tool", selection, refusal).catch(() => {});
    if (refusal) return { refusal: refusal.text };
    // While Lerim is paused no records are served, but guards (above) still apply.
    if (pausedSince(env)) return undefined;

    const triggers = call.mute ? [] : await listTriggers(store, { scopes: selection.scopes });
    const serve = async (from: Store): Promise<Awaited<ReturnType<typeof recallForTool>>> => {
      const held = injectionsInContext(call, await listInjections(from, call.session)).flatMap(({ record_ids }) => record_ids);
      const served = await recallForTool(from, selection, triggers, use, held, max_chars);
      if (served.text && from !== store) await noteServed(from, call, "tool", selection, served);
      return served;
    };
    // Repeat the lookup in a transaction that logs the injection, so that only one of several parallel calls serves a record. If
    // an ingest holds the lock, serve it without logging: a duplicate is better than a delay.
    const found = await serve(store);
    const { text, settled } = found.text ? await store.transaction(serve, call.conversation).catch(() => found) : found;
    if (stamp !== undefined) {
      const state: ToolHookCache = { cwd: call.cwd, stamp, scopes: selection.scopes ?? [], ids: settled };
      writePrivate(toolHookCachePath(env, call.conversation), JSON.stringify(state));
    }
    return { context: text || undefined };
  });
}
