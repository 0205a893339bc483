// A help desk whose operations run in this process, as the owner or with a token.
import { join } from "node:path";
import { grantFor } from "../../src/operations/framework/grants.js";
import { perform } from "../../src/operations/framework/operation.js";
import { OPERATIONS } from "../../src/operations/index.js";
import { engineVariables } from "./engine.js";
import { machine } from "./lerim.js";
import { scratchEnvironment } from "./scratch.js";

export const SHOP = "domain:shop";

export function desk() {
  const { home } = scratchEnvironment();
  const env = scratchEnvironment({ home, vars: { HF_HUB_OFFLINE: "1", ...engineVariables(join(home, ".lerim")) } });
  const caller =
    (more = {}) =>
    (name: string, input = {}) =>
      perform(OPERATIONS[name], input, { env, ...more });
  const ask = caller();
  let tokens = 0;

  async function token(access: string, scopes = [SHOP], more = {}) {
    const { token: secret } = await ask("tokenCreate", { name: `bot-${++tokens}`, access, scopes });
    return caller({ grant: await grantFor(secret, env), ...more });
  }

  /** Submits lines such as "customer: Hello", said on a day. */
  async function hear(lines: string[], { day = "2026-03-02", as = ask, ...input } = {} as Record<string, never>) {
    const trace_text = JSON.stringify(messages(lines, day));
    const result = await as("traceSubmit", { trace_text, scope: SHOP, source_profile: "support", ...input });
    if (result.error) throw new Error(result.message);
    return result;
  }

  /** The bodies of the records that are served, or of those that the filter asks for. */
  async function served(input = {}, as = ask) {
    const { rows } = await as("recordsList", { scope: SHOP, limit: 100, ...input });
    return rows.flatMap(({ kind, body }) => (kind === "episode" ? [] : body)).sort();
  }

  /** Replies to the next page, and gives the reasons for what was refused. */
  async function read(...changes: object[]) {
    const { page } = await ask("learnNext", { scope: SHOP });
    return (await ask("learnSubmit", { page, changes })).refused.map(({ reason }) => reason);
  }

  return { env, ask, caller, token, hear, served, read, lerim: machine(home) };
}

export function messages(lines: string[], day = "2026-03-02") {
  return lines.map((line, at) => {
    const [role, ...words] = line.split(": ");
    return { role, content: words.join(": "), timestamp: day && `${day}T12:${String(at).padStart(2, "0")}:00Z` };
  });
}

export function adding(kind: string, body: string, ...quotes: string[]) {
  return { op: "add", kind, body, applies: {}, evidence: quotes.map((quote) => ({ quote })) };
}
