import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { MemoryRecord } from "../../core/record.js";
import { editorOf, withSplice } from "./edits.js";
import { withoutChange } from "./revert.js";

const VITEST = "Use Vitest instead of Jest for unit tests.";
const editOf = (text: string, body: string, applies = {}) => editorOf(text)({ body, applies } as MemoryRecord);

function applied(before: string, body: string) {
  const { splice } = editOf(before, body);
  return { text: withSplice(before, splice), change: { ...splice, before } };
}

describe("an edit", () => {
  it.each([
    ["Use Jest for unit tests, and keep coverage above 90%.", VITEST, "Use Vitest for unit tests, and keep coverage above 90%."],
    ["Keep commits small; use `jest` for unit tests.", VITEST, "Keep commits small; use `Vitest` for unit tests."],
    [
      "Use Jest for unit tests and keep coverage above 90%.",
      "Keep coverage above 80%.",
      "Use Jest for unit tests and keep coverage above 80%.",
    ],
    ["Always squash commits, and sign each tag.", "Never squash commits.", "Never squash commits, and sign each tag."],
    ["We use Redis for the cart cache.", "We switched from Redis to Valkey.", "We use Valkey for the cart cache."],
    ["Use Jest for unit tests. Keep them fast.", VITEST, `${VITEST} Keep them fast.`],
    ["# Shop\n## Testing\n- Use Jest for unit tests.", VITEST, `# Shop\n## Testing\n- ${VITEST}`],
    ["## Legacy\n- Be kind.\n## Rules\nUse Jest for unit tests.", VITEST, `## Legacy\n- Be kind.\n## Rules\n${VITEST}`],
  ])("changes only the contradicted words of %j", (before, body, after) => {
    expect(applied(before, body).text).toBe(after);
  });

  it.each([
    "Use Jest for unit tests with coverage above 90%.",
    "Use Jest for unit tests and integration tests.",
    "Use Jest for unit tests because the nightly build parses its report.",
    "Use Jest for unit tests, and run it in band.",
    "Use Jest for unit tests, and keep jest.config.js short.",
    "In the mobile app, use Jest for unit tests.",
    "# Shop\n\n## Mobile app\n\n- Use Jest for unit tests.",
    "## Mobile app\n### Testing\nUse Jest for unit tests.",
    "# Web\n\nBe kind.\n\n# Mobile\n\nUse Jest for unit tests.",
    "Mobile app\n----------\n\nUse Jest for unit tests.",
    "**Mobile app**\n- Use Jest for unit tests.",
    "In the mobile app:\n\n- Be kind.\n- Use Jest for unit tests.",
    "- Mobile app\n  - Use Jest for unit tests.",
    "---\nglobs: mobile/**\n---\nUse Jest for unit tests.",
  ])("adds a line, for review, and leaves %j", (before) => {
    expect(editOf(before, VITEST)).toMatchObject({
      splice: { removed: "", added: expect.stringContaining(`- ${VITEST}`) },
      risk: "medium",
      clash: expect.stringContaining("Jest"),
    });
  });

  it("does not put a rule for some files in place of one for all", () => {
    expect(editOf("Use Jest for unit tests.", VITEST, { files: ["web/**"] }).splice.removed).toBe("");
  });

  it("is not called for once a part of a sentence says it", () => {
    expect(editOf("Use Vitest for unit tests, and keep coverage above 90%.", VITEST)).toBeUndefined();
  });

  it("does not put its section under the last of several top-level headings", () => {
    expect(applied("# Web\n\n# Mobile\n", "Sign each tag.").text).toContain("\n# Learnt from past sessions\n");
  });
});

describe("taking an edit back", () => {
  const before = "\ufeff# Shop\r\n\r\n- Use Jest for unit tests, and keep coverage above 90%.\r\n- Use npm for installs.\r\n";

  it("keeps later edits, even in the same sentence", () => {
    const { text, change } = applied(before, VITEST);
    const edited = (one: string) => `${one.replace("90%", "95%").replace("# Shop", "# The shop\r\n\r\nHello.")}- Be kind.\r\n`;
    expect(withoutChange(edited(text), change)).toBe(edited(before));
  });

  it("changes the copy that it wrote, and none that a person did", () => {
    const { text, change } = applied(before, VITEST);
    const own = (one: string) => one.replace("# Shop", "# Shop\r\n\r\nOn the web: Use Vitest for unit tests only.");
    expect(withoutChange(own(text), change)).toBe(own(before));
  });

  it("gives up where its own words were edited", () => {
    const [replaced, added] = [applied(before, VITEST), applied(before, "Sign each tag.")];
    expect(withoutChange(replaced.text.replace("Vitest", "Mocha"), replaced.change)).toBeUndefined();
    expect(withoutChange(added.text.replace("tag.", "tag. Use the team's key."), added.change)).toBeUndefined();
  });

  it("restores the file whatever the order of applying and of taking back", () => {
    const bodies = [
      VITEST,
      "Keep coverage above 80%.",
      "Use pnpm instead of npm for installs.",
      "Sign each tag.",
      "Ship (daily).",
    ];
    const order = fc.shuffledSubarray(bodies, { minLength: bodies.length });
    const property = fc.property(order, order, (forth, back) => {
      let text = before;
      const changes = new Map();
      for (const body of forth) {
        const made = applied(text, body);
        changes.set(body, made.change);
        text = made.text;
      }
      for (const body of back) text = withoutChange(text, changes.get(body));
      expect(text).toBe(before);
    });
    fc.assert(property, { seed: 1 });
  });
});
