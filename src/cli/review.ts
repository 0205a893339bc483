import type { JsonObject } from "../core/json.js";
import type { MemoryRecord } from "../core/record.js";
import { plural } from "../core/text.js";
import type { ResultOf } from "../operations/framework/contract.js";
import { review, reviewList } from "../operations/records/review.js";
import { run } from "./bind.js";
import { type Step, stepThrough, stepView } from "./step.js";
import { dim } from "./style.js";

type Waiting = ResultOf<typeof reviewList>;

const NOTHING = "Nothing waits for review. To go through what agents are told: lerim review brief";

export function reviewView(waiting: Waiting): string {
  const steps = stepsOf(waiting);
  if (steps.length === 0) return NOTHING;
  const advice = "Give a verdict with: lerim review accept|reject ID, or lerim review prefer|both ID OTHER-ID";
  return [...steps.map(stepView), dim(advice)].join("\n\n");
}

/** Steps through the items that wait for review, one keypress each. */
export async function reviewWaiting(request: JsonObject): Promise<void> {
  let most = 0;
  const settled = await stepThrough(async () => {
    const steps = stepsOf(await run(reviewList, request));
    most = Math.max(most, steps.length);
    return steps;
  });
  console.log(most === 0 ? NOTHING : `\nSettled ${plural(settled, "item")}. To take back the last: lerim undo`);
}

function stepsOf({ conflicts, disputed, suggestions, stale }: Waiting): Step[] {
  const single =
    (heading: string, yes: string, no: string) =>
    (record: MemoryRecord): Step => {
      const { record_id } = record;
      const keys: Step["keys"] = {
        y: [yes, review, { verdict: "accept", record_id }],
        n: [no, review, { verdict: "reject", record_id }],
      };
      return { heading, records: [record], keys };
    };
  return [
    ...conflicts.map(({ records }): Step => {
      const [first, second] = records.map(({ record_id }) => record_id);
      const keys: Step["keys"] = {
        1: ["the first holds", review, { verdict: "prefer", record_id: first, other_id: second }],
        2: ["the second holds", review, { verdict: "prefer", record_id: second, other_id: first }],
        b: ["both hold", review, { verdict: "both", record_id: second, other_id: first }],
      };
      return { heading: "These may disagree", records, keys };
    }),
    ...disputed.map(single("An agent called this wrong", "it still holds", "drop")),
    ...suggestions.map(single("Worth keeping?", "keep", "drop")),
    ...stale.map(single("The code has moved on", "it still holds", "drop")),
  ];
}
