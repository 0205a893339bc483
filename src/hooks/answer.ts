import { type HookCall, readCall } from "../connect/hooks/hook-call.js";
import type { HookCommand } from "../connect/hooks/protocols.js";
import type { Environment } from "../core/environment.js";
import { LerimError, messageOf } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { toolUseOf } from "../recall/triggers/tool-use.js";
import { noteFault } from "../runtime/faults.js";
import { isDisabled, leaveOutSession, pausedSince } from "../runtime/pause.js";
import type { HookReply } from "./conversation.js";
import { needsStore } from "./tool-gate.js";

export { HOOK_COMMANDS, type HookCommand } from "../connect/hooks/protocols.js";

/** How long a new conversation waits for a turn that just ended in another conversation to be learnt from. */
const HAND_OVER_MS = 300;

/**
 * Answers a client's hook in that client's protocol. It bypasses the operations framework, whose schemas load too slowly for a
 * hook. It throws only for an unknown agent: any other error is saved for `lerim doctor`.
 */
export async function answerHook(
  command: HookCommand,
  agent: string,
  payload: unknown,
  env: Environment,
): Promise<JsonObject | undefined> {
  let call: HookCall | undefined;
  let served: HookReply | undefined;
  try {
    call = readCall(command, agent, payload, env);
    if (call) served = await act(call, env);
  } catch (error) {
    if (error instanceof LerimError && error.code === "usage") throw error;
    noteFault(env, `hook ${command} --agent ${agent}`, error);
  }
  if (served?.refusal) return call?.protocol.refuse(served.refusal);
  const reply = call?.protocol.reply(call.event, served?.context);
  return served?.notice ? { ...reply, systemMessage: served.notice } : reply;
}

async function act(call: HookCall, env: Environment): Promise<HookReply | undefined> {
  if (isDisabled(env)) return leaveOut(call, env);
  if (call.tool) {
    const use = toolUseOf(call.tool, call.cwd);
    return needsStore(call, use, env) ? (await import("./tool.js")).serveTool(call, use, env) : undefined;
  }
  if (pausedSince(env)) return undefined;
  const { awaitEndedTurns, requestCatchUp } = await import("../background/catch-up.js");
  if (call.command === "session-end") return void requestCatchUp(env, call.agent);
  const opens = call.command === "session-start" ? !call.mute : call.protocol.briefWithPrompt;
  const [{ serveContext }] = await Promise.all([import("./context.js"), opens && awaitEndedTurns(env, HAND_OVER_MS)]);
  return serveContext(call, env);
}

/**
 * Marks a conversation run with `LERIM_DISABLE` as not to be captured. The person is told if that fails, as ingest would capture
 * it.
 */
function leaveOut({ session, showsMessages }: HookCall, env: Environment): HookReply | undefined {
  try {
    return void leaveOutSession(env, session);
  } catch (error) {
    if (!showsMessages) throw error;
    return {
      notice: `Lerim could not note that this conversation is to be left out (${messageOf(error)}). It tries again at each prompt.`,
    };
  }
}
