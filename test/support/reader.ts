import { loadConfig } from "../../src/core/config/config.js";
import { scopeOf } from "../../src/core/scope.js";
import { capture } from "../../src/ingest/capture/capture.js";
import { learnFrom } from "../../src/ingest/learn.js";
import { nextPage, submitPage } from "../../src/learn/reading/by-agent.js";
import { listRecords } from "../../src/store/records/records.js";
import { saveScope } from "../../src/store/scopes.js";
import { scratchStore } from "./engine.js";
import { scratchEnvironment } from "./scratch.js";

const SPEAKERS = {
  user: { speaker: "user", actor: "user" },
  agent: { speaker: "assistant", actor: "assistant" },
  customer: { speaker: "user", actor: "customer" },
  bot: { speaker: "user", actor: "user", metadata: { unvouched: true } },
  call: { speaker: "tool", actor: "tool", metadata: { tool: "Bash" } },
  failure: { speaker: "tool", actor: "tool", metadata: { tool: "Bash", failed: true } },
  output: { speaker: "tool", actor: "tool" },
  note: { speaker: "assistant", actor: "assistant", metadata: { note: true, file: "/m/MEMORY.md" } },
};

export const quoting = (...quotes: string[]) => quotes.map((quote) => ({ quote }));
export const adding = (body: string, quotes: string[], more = {}) => ({
  op: "add",
  kind: "constraint",
  body,
  evidence: quoting(...quotes),
  ...more,
});

/** A scope in a real store, read in this process. A turn is `speaker: text`. */
export async function scopeToRead(profile = "coding", given = undefined) {
  const store = given ?? (await scratchStore());
  const [config, scope] = [loadConfig(scratchEnvironment()), scopeOf("domain", profile)];
  await saveScope(store, scope);
  let [day, page] = [0, null];

  async function say(lines: string[], { id = undefined, on = day + 1, extract = false } = {}) {
    day = Math.max(day, on);
    const turns = lines.map((line, at) => ({
      ...SPEAKERS[line.slice(0, line.indexOf(":"))],
      text: line.slice(line.indexOf(":") + 2),
      at: new Date(Date.UTC(2026, 2, on, 9, 0, at)).toISOString(),
    }));
    const placement = { scope_id: scope.scope_id, agent: "test", profile, source_path: null, forks: false };
    const { key } = await capture(store, { id: id ?? `day-${on}`, cwd: null, startedAt: turns[0].at, turns }, placement);
    if (extract) await learnFrom(store, key, { config });
  }
  const next = (size = 23_000) => nextPage(store, scope, size, config);
  /** For the first unread page, or again for the last one. */
  async function submit(...changes) {
    page = (await next()).page ?? page;
    return submitPage(store, page, changes, config);
  }
  const records = async (status = undefined) =>
    (await listRecords(store, { scopes: [scope.scope_id], status }, { limit: 1000 })).filter(({ kind }) => kind !== "episode");
  const bodies = async (status = undefined) => (await records(status)).map(({ body }) => body).sort();
  return { store, config, scope, say, next, submit, records, bodies };
}
