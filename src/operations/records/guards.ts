import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { isCurrent, type MemoryRecord } from "../../core/record.js";
import type { Trigger } from "../../core/records/applies.js";
import { now } from "../../core/time.js";
import { listGuards, removeGuard, saveGuard } from "../../store/records/guards.js";
import type { Store } from "../../store/store.js";
import type { Context } from "../framework/contract.js";
import { operation } from "../framework/operation.js";
import { appliesAsked, appliesInputs, fromRoot } from "./applies-inputs.js";
import { correct } from "./correction.js";
import { recordId, requireRecord } from "./records.js";

export const MADE_A_GUARD = "Made a guard.";

export interface Guard {
  record: MemoryRecord;
  /** What it refuses, which need not be what the record now applies to. */
  files: string[];
  commands: string[];
}

export const guard = operation({
  summary: "Have agents' commands and edits that break a rule refused. With no id, list the guards.",
  access: "host",
  input: z.object({
    record_id: recordId.optional(),
    files: appliesInputs.files.describe("Refuse edits of the files that this glob names"),
    commands: appliesInputs.commands.describe("Refuse a command that starts so"),
  }),
  async run({ record_id: id, ...given }, context) {
    const conditions = { ...given, files: fromRoot(given.files, context.env) };
    const store = await context.store();
    if (!id && (conditions.files || conditions.commands))
      throw new LerimError("usage", "Name the rule: lerim guard ID --command …");
    if (!id) return { guards: await guardsOf(store) };
    requirePerson(context);
    await correct(store, id, {}, async (writing, apply) => {
      const record = await requireRecord(writing, id);
      if (!isCurrent(record))
        throw new LerimError("wrong_state", `${id} is not served. If it holds, run: lerim review accept ${id}`);
      const asked = appliesAsked(conditions, record.applies);
      const kept = asked ? (await listGuards(writing, { ids: [id] }))[0] : record.applies;
      const { files = kept?.files, commands = kept?.commands } = conditions;
      if (!files?.length && !commands?.length)
        throw new LerimError(
          "usage",
          `Say what to refuse: lerim guard ${id} --command "git push --force", or --file "vendor/**"`,
        );
      // Set `reviewed_at`, since readers may not change a reviewed record.
      const set = { reviewed_at: now(), ...(asked && { applies: asked }) };
      await apply([{ type: "update", id, set, reason: MADE_A_GUARD }]);
      await saveGuard(writing, id, { files, commands });
    });
    return { guards: await guardsOf(store, [id]) };
  },
});

export const unguard = operation({
  summary: "Lift a guard. Its rule is still served.",
  access: "host",
  input: z.object({ record_id: recordId }),
  async run({ record_id }, context) {
    requirePerson(context);
    const store = await context.store();
    if ((await listGuards(store, { ids: [record_id] })).length === 0)
      throw new LerimError("not_found", `${record_id} is not a guard. To see those that are, run: lerim guard`);
    await removeGuard(store, record_id);
    return { record_id, lifted: true };
  },
});

/** Returns the record's guard, if any. Throws if it has one and the caller is not a person. */
export async function checkGuarded(store: Store, id: string, context: Context): Promise<Trigger | undefined> {
  const [found] = await listGuards(store, { ids: [id] });
  if (found) requirePerson(context);
  return found;
}

export function requirePerson({ atTerminal }: Context): void {
  if (!atTerminal)
    throw new LerimError("forbidden", "Only a person sets, changes or lifts a guard. Run this in a terminal of your own.");
}

async function guardsOf(store: Store, ids?: string[]): Promise<Guard[]> {
  const guards: Guard[] = [];
  for (const { id, files = [], commands = [] } of await listGuards(store, { ids }))
    guards.push({ record: await requireRecord(store, id), files, commands });
  return guards;
}
