import { isRule, type MemoryRecord } from "../core/record.js";
import { readForComparison } from "../store/records/compared.js";
import type { Store } from "../store/store.js";
import type { Selection } from "./selection.js";

const RULES_COMPARED = 12;

/** Whether an agent's note repeats or contradicts a person's current rule. In both cases only the rule is served. */
export async function yieldsToRule(store: Store, { scopes }: Selection, { origin, body }: MemoryRecord): Promise<boolean> {
  if (origin !== "note") return false;
  const [{ relationOf }, { stanceOf }, { keywords }] = await Promise.all([
    import("../curate/relation.js"),
    import("../text/stance.js"),
    import("../text/words.js"),
  ]);
  const matches = await store.keywords.match("records", { terms: keywords(body), scopes, limit: 3 * RULES_COMPARED });
  const keys = matches.map(({ id }) => id);
  const stance = stanceOf(body);
  return (await readForComparison(store, keys, RULES_COMPARED))
    .filter(({ kind, status, valid_until }) => isRule(kind) && status === "active" && valid_until === null)
    .some((rule) => ["repeat", "reversal", "doubt"].includes(relationOf(stance, stanceOf(rule.body))));
}
