import type { HookCall } from "../connect/hooks/hook-call.js";
import { type Config, loadConfig } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { type Selection, selectForRecall } from "../recall/selection.js";
import type { Served } from "../recall/serve.js";
import { hasStore, openStore } from "../store/open.js";
import { type Injection, type InjectionCause, saveInjection } from "../store/records/injections.js";
import type { Store } from "../store/store.js";
import { hasBacklog } from "../store/upgrade.js";

const BUSY_MILLISECONDS = 150;
const LONGEST_TOOL = 60;

export interface HookReply {
  /** Text to add to the model's context. */
  context?: string;
  /** Blocks the tool call. The model sees this text instead of the tool's result. */
  refusal?: string;
  /** A message shown to the person. */
  notice?: string;
}

/** Opens the store and runs `work` with the scopes that the conversation may see. Does nothing if there is no store yet. */
export async function withConversation(
  call: HookCall,
  env: Environment,
  work: (store: Store, selection: Selection, config: Config) => Promise<HookReply | undefined>,
): Promise<HookReply | undefined> {
  const config = loadConfig(env);
  if (!hasStore(config)) return undefined;
  const store = await openStore(config, { busyMilliseconds: BUSY_MILLISECONDS });
  try {
    if (await hasBacklog(store)) await (await import("../learn/upgrade.js")).processBacklog(store, config);
    const place = { store, config, env: { ...env, cwd: call.cwd }, byAgent: true, reader: call.agent };
    return await work(store, await selectForRecall(place, {}), config);
  } finally {
    await store.close();
  }
}

/** The injections still in the model's context: those since the last start or compaction. A subagent has only its own. */
export function injectionsInContext({ subagent, forgotten, compactedAt = "" }: HookCall, injections: Injection[]): Injection[] {
  const all = injections.filter((one) => one.subagent === subagent);
  const start = all.findLastIndex(({ event }) => event === "start");
  return forgotten ? [] : all.slice(Math.max(start, 0)).filter(({ at }) => at > compactedAt);
}

export function noteServed(
  store: Store,
  call: HookCall,
  event: Injection["event"],
  { focus }: Selection,
  { text, record_ids, quoted, cause }: Served & { cause?: InjectionCause },
): Promise<void> {
  const { agent, session: session_id, subagent } = call;
  return saveInjection(store, {
    agent,
    session_id,
    subagent,
    event,
    scope_id: focus?.scope_id ?? null,
    record_ids,
    characters: text.length,
    text: text || null,
    quoted_key: quoted ?? null,
    cause: {
      ...cause,
      tool: call.tool?.name.replace(/[^\w.:-]/g, "").slice(0, LONGEST_TOOL),
      prompt_length: [...call.prompt.trim()].length || undefined,
    },
  });
}
