import { expect, it } from "vitest";
import type { MemoryRecord } from "../../core/record.js";
import { groupRepeats } from "./repeats.js";

it("does not count a request for a rule because it resembles another request that was counted", () => {
  const prompts = [
    "Run a review with the architect.",
    "Run a review by the architect.",
    "Run a review.",
    "Run a review round.",
    "Run the review round.",
    "Complete the review rounds.",
    "Complete multiple review rounds.",
  ].map((text, at) => ({ text, session_key: at, turn: 1, speaker: "user" as const, at: null, scope_id: "shop" }));
  const evidence = prompts.slice(0, 2).map((prompt) => ({ ...prompt, quote: prompt.text }));
  const rule = { body: "Have the architect check each plan.", scope_id: "shop", status: "active", valid_until: null, evidence };

  const [counted] = groupRepeats([rule as unknown as MemoryRecord], prompts, ["shop"]);
  expect(counted?.said.map(({ session_key }) => session_key).sort()).toEqual([0, 1, 2, 3, 4]);
});
