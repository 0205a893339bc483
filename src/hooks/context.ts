import type { HookCall } from "../connect/hooks/hook-call.js";
import type { Environment } from "../core/environment.js";
import { assembleInjection, budgetOf } from "../recall/inject/inject.js";
import { noteFault } from "../runtime/faults.js";
import { clearToolHookCache } from "../runtime/trigger-cache.js";
import { type Injection, listInjections } from "../store/records/injections.js";
import { findSessionHeader } from "../store/sessions/sessions.js";
import { readTurns } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";
import { type HookReply, injectionsInContext, noteServed, withConversation } from "./conversation.js";
import { unreadNotice } from "./unread-notice.js";

const OPENING_TURNS = 20;

/**
 * The context to inject at a start or a prompt, if any. Each injection is logged, so that a conversation gets a record only once.
 */
export function serveContext(call: HookCall, env: Environment): Promise<HookReply | undefined> {
  return withConversation(call, env, async (store, selection, config) => {
    const injections = await listInjections(store, call.session);
    const held = injectionsInContext(call, injections);
    const brief = isBriefDue(call, held);
    const first = call.prompt !== "" && (await isFirstPrompt(store, call, injections));
    const served = await assembleInjection(store, selection, {
      brief,
      prompt: call.prompt,
      first,
      session: call.session,
      held,
      budget: budgetOf(config, call.protocol.maxBytes),
    });

    const restarts = held.length === 0 && (call.forgotten || brief);
    if (restarts) clearToolHookCache(env, call.conversation);
    // Serve the text even if logging it fails: a repeated record is better than a conversation without its brief.
    if (served.text || restarts || first)
      await noteServed(store, call, restarts ? "start" : "prompt", selection, served).catch((error) =>
        noteFault(env, `hook ${call.command} --agent ${call.agent}`, error),
      );
    const opens = brief && call.showsMessages && selection.focus?.scope_type === "project" ? selection.focus : undefined;
    return {
      context: served.text || undefined,
      notice: opens && (await unreadNotice(store, opens, call.agent, env).catch(() => undefined)),
    };
  });
}

/**
 * Whether this is the conversation's first prompt, which is always logged, even if nothing was injected. A conversation that
 * began before the hooks were installed has no log, so its stored turns are checked too.
 */
async function isFirstPrompt(store: Store, { session, protocol }: HookCall, injections: Injection[]): Promise<boolean> {
  if (injections.some(({ event }) => event !== "start" || protocol.briefWithPrompt)) return false;
  const stored = await findSessionHeader(store, { sessionId: session });
  const opening = stored ? await readTurns(store, stored.key, 1, OPENING_TURNS) : [];
  return !opening.some(({ speaker }) => speaker === "assistant" || speaker === "tool");
}

function isBriefDue({ command, mute, protocol }: HookCall, held: Injection[]): boolean {
  if (mute) return false;
  const given = held.some(({ characters, event }) => characters > 0 && event !== "tool");
  if (command !== "prompt") return !given || protocol.briefNotKept === true;
  // If the start event injected nothing, as with Cursor's before a compaction, the brief goes with the next prompt.
  return !given && (held.some(({ event }) => event === "start") || protocol.briefWithPrompt === true);
}
