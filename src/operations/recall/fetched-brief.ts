import { loadConfig } from "../../core/config/config.js";
import { randomId } from "../../core/hash.js";
import { selectForRecall } from "../../recall/selection.js";
import { openStore } from "../../store/open.js";
import { saveInjection } from "../../store/records/injections.js";
import type { Caller } from "../framework/contract.js";
import { checkInput } from "../framework/operation.js";
import { brief, type Document } from "./documents.js";

const BUSY_MILLISECONDS = 150;
const LONGEST_NAME = 60;

/**
 * Stores a brief that the owner's agent fetched through MCP among the injections, so that Agent's view shows it.
 * A customer's brief is left out, since whoever can read the scope can read its injections.
 */
export async function noteFetchedBrief(
  { content, included_record_ids }: Document,
  input: Record<string, unknown>,
  caller: Caller,
  client = "",
): Promise<void> {
  const { env, grant, reader } = caller;
  const request = checkInput(brief, input, caller);
  if (grant || request.user_id !== undefined || included_record_ids.length === 0) return;
  const config = loadConfig(env);
  const store = await openStore(config, { busyMilliseconds: BUSY_MILLISECONDS });
  try {
    const { focus } = await selectForRecall({ store, config, env, byAgent: true, reader }, request);
    await saveInjection(store, {
      agent: reader ?? (client.replace(/[^\w .-]/g, "").slice(0, LONGEST_NAME) || "MCP client"),
      // MCP does not say which conversation a call belongs to.
      session_id: randomId("mcp"),
      subagent: null,
      event: "mcp",
      scope_id: focus?.scope_id ?? null,
      record_ids: included_record_ids,
      characters: content.length,
      text: content,
      quoted_key: null,
      cause: {},
    });
  } finally {
    await store.close();
  }
}
