import * as z from "zod";
import { DURABLE_KINDS } from "../../core/record.js";
import { SCOPE_TYPES } from "../../core/scope.js";
import { tallyRecords } from "../../store/records/records.js";
import { listScopes } from "../../store/scopes.js";
import { tallySessions } from "../../store/sessions/sessions.js";
import { choice } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";
import { recordCounts } from "./projects.js";

export const scopeList = operation({
  summary: "List the scopes of every type, with what each holds.",
  access: "read",
  scopeSafe: true,
  hostPaths: { rows: { scope: "text" } },
  input: z.object({ type: choice(SCOPE_TYPES).optional().describe("Only this type") }),
  async run({ type }, context) {
    const store = await context.store();
    const [records, sessions] = [await tallyRecords(store, { kinds: DURABLE_KINDS }), await tallySessions(store, {})];
    const rows = (await listScopes(store, type)).map(({ scope_id, scope_type, name, label }) => ({
      scope: `${scope_type}:${name}`,
      scope_id,
      scope_type,
      scope_label: label,
      session_count: sessions.reduce((sum, tally) => sum + (tally.scope_id === scope_id ? tally.count : 0), 0),
      ...recordCounts(records.filter((tally) => tally.scope_id === scope_id)),
    }));
    return { count: rows.length, rows };
  },
});
