import { randomUUID } from "node:crypto";
import { answerHook } from "../../src/hooks/answer.js";
import { perform } from "../../src/operations/framework/operation.js";
import { OPERATIONS } from "../../src/operations/index.js";
import { scratchEnvironment } from "./scratch.js";
import { workshop } from "./workshop.js";

export const [PNPM, NPM] = ["Always use pnpm.", "Always use npm, never pnpm."];
/** Each of these conflicts with both others. */
export const [JEST, VITEST, MOCHA] = ["Jest", "Vitest", "Mocha"].map((name) => `We use ${name} for unit tests.`);

/** One project, and a person who corrects its memory in this process. */
export async function corrector() {
  const shop = workshop();
  const cwd = shop.repository("shop");
  const env = scratchEnvironment({ home: shop.home, vars: shop.env });
  const { act } = shop;
  // biome-ignore lint/suspicious/noExplicitAny: results are checked by the tests
  const asAgent = (name: keyof typeof OPERATIONS, input: object = {}): Promise<any> =>
    perform(OPERATIONS[name] as never, input, { env });
  const add = async (body: string, more = {}): Promise<string> =>
    (await act("remember", { body, project: cwd, ...more })).record_id;
  const suggest = async (body: string): Promise<string> => (await asAgent("remember", { body, project: cwd })).record_id;

  /** The text that a hook gives the model. */
  async function hook(command: Parameters<typeof answerHook>[0], payload = {}, agent = "claude"): Promise<string | undefined> {
    const reply = await answerHook(command, agent, { session_id: randomUUID(), cwd, ...payload }, env);
    const output = reply?.hookSpecificOutput as Record<string, string> | undefined;
    return output?.additionalContext ?? output?.permissionDecisionReason;
  }

  /** All that is served, guarded or waits for review. An undone addition stays archived, so it is only among the `ids`. */
  async function state() {
    const { rows } = await act("recordsBrowse", { status: "all", limit: 500 });
    const { conflicts, disputed, stale } = await act("reviewList");
    const idsOf = (records) => records.map(({ record_id }) => record_id).sort();
    return {
      ids: rows.map(({ record_id }) => record_id),
      records: rows
        .filter(({ status }) => status !== "archived")
        .map(({ updated_at: _at, conflicts_with, ...row }) => ({ ...row, conflicts_with: conflicts_with.toSorted() })),
      brief: (await act("brief", { project: cwd })).content.replace(/ \(May conflict with [^)]*\)/g, " (in conflict)"),
      waiting: { conflicts: conflicts.map(({ records }) => idsOf(records)), disputed: idsOf(disputed), stale: idsOf(stale) },
      guards: (await act("guard")).guards.map(({ record, files, commands }) => ({ id: record.record_id, files, commands })),
    };
  }

  return { ...shop, cwd, asAgent, add, suggest, hook, state, bodies: () => shop.rules(cwd) };
}
