import { expect, it } from "vitest";
import { adding, scopeToRead } from "../../../../test/support/reader.js";

async function withRecords(...changes) {
  const reader = await scopeToRead();
  for (const { evidence } of changes) await reader.say([`user: ${evidence[0].quote}`]);
  const { added } = await reader.submit(...changes);
  const merge = async (from, to) =>
    (await reader.submit({ op: "retire", id: added[from].id, into: added[to].id })).refused[0]?.reason;
  return { ...reader, merge };
}
const rule = (body, more = {}) => adding(body, [body], more);

it("merges a duplicate with its quotes and occasions", async () => {
  const [short, full] = ["Lint before a push.", "Lint and typecheck before every push."];
  const { merge, records } = await withRecords(
    rule(short, { applies: { always: true } }),
    rule(full, { applies: { files: ["src/**"] } }),
  );
  expect(await merge(1, 0)).toContain("does not say all");
  expect(await merge(0, 1)).toBeUndefined();
  expect(await records()).toMatchObject([
    { body: full, applies: { always: true, files: ["src/**"] }, evidence: [{ quote: full }, { quote: short }] },
  ]);
});

it("merges a prohibition into the rule that has its exception", async () => {
  const full = "Work on a branch. Commit directly to main only when asked to.";
  const { merge, bodies } = await withRecords(rule("Don't commit directly to main."), rule(full));
  expect([await merge(0, 1), await bodies()]).toEqual([undefined, [full]]);
});

it.each([
  ["another rule", rule("Never deploy without a changelog."), "does not say all"],
  ["its opposite", rule("Always deploy on Fridays."), "does not say all"],
  ["a fact", rule("We never deploy on Fridays, as support is closed.", { kind: "fact" }), "stays a rule"],
])("does not end a person's rule by merging it into %s", async (_, other, reason) => {
  const { merge, records } = await withRecords(rule("Never deploy on Fridays."), other);
  expect(await merge(0, 1)).toContain(reason);
  expect(await merge(0, 0)).toContain("another record");
  expect(await records()).toHaveLength(2);
});
