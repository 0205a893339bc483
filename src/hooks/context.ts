import type { HookCall } from "../connect/hooks/hook-call.js";
import type { Environment } from "../core/environment.js";
import { assembleInjection, budgetOf } from "../recall/inject/inject.js";
import { noteFault } from "../runtime/faults.js";
import { forgetSettled } from "../runtime/trigger-cache.js";
import { type Injection, listInjections } from "../store/records/injections.js";
import { findSessionHeader } from "../store/sessions/sessions.js";
import { readTurns } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";
import { type HookReply, heldBy, noteServed, withConversation } from "./conversation.js";
import { unreadNotice } from "./unread-notice.js";

const OPENING_TURNS = 20;

/** The text for a start or a prompt, if any. What is served is noted, so that a conversation gets each record once. */
export function serveContext(call: HookCall, env: Environment): Promise<HookReply | undefined> {
  return withConversation(call, env, async (store, selection, config) => {
    const injections = await listInjections(store, call.session);
    const held = heldBy(call, injections);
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
    if (restarts) forgetSettled(env, call.conversation);
    // Better a record twice than a conversation without its brief.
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

/** A first prompt is noted even if it gets nothing. A conversation that began before the hooks were installed is known by its turns. */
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
  // A start that served nothing, as Cursor's before a compaction, leaves the brief owed.
  return !given && (held.some(({ event }) => event === "start") || protocol.briefWithPrompt === true);
}
