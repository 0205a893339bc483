import { describe, expect, it } from "vitest";
import { isSupported } from "./claim-support.js";
import { keepGrounded } from "./evidence.js";

const profile = { outsiders: [] } as never;
const RULE = "Always upload the build to the mirror first.";

function sessionOf(...said) {
  const turns = said.map(([speaker, text, metadata], at) => {
    return { turn: at + 1, speaker, actor: speaker, text, metadata, at: null, state: "live", fingerprint: `${at}` };
  });
  return { key: 1, session_id: "s", turns } as never;
}

function draftOf(...citations: [number, string][]) {
  return { kind: "constraint", title: RULE, body: RULE, citations: citations.map(([turn, quote]) => ({ turn, quote })) } as never;
}

describe("the evidence check", () => {
  it("takes a rule from a person's words and not from what they pasted", () => {
    const check = (text) => keepGrounded([draftOf([1, RULE])], sessionOf(["user", text]), profile);
    expect(check(`Rules:\n${RULE}`)).toMatchObject([{ byPerson: true, unvouched: false, unsure: false }]);
    expect(check(`Their page says:\n${RULE}`)).toEqual([]);
  });

  it("holds back a rule that a program may have sent", () => {
    const session = sessionOf(["user", RULE, { unvouched: true }]);
    expect(keepGrounded([draftOf([1, RULE])], session, profile)).toMatchObject([{ unvouched: true, unsure: true }]);
  });

  it.each([
    [
      "its own proposal",
      false,
      [
        ["user", "how should we release?"],
        ["tool", "Read a.ts", { tool: "Read" }],
        ["assistant", RULE],
      ],
    ],
    [
      "a page that it fetched",
      true,
      [
        ["user", "see their site"],
        ["tool", "WebFetch x", { tool: "WebFetch" }],
        ["assistant", RULE],
      ],
    ],
    [
      "a ticket that it read",
      true,
      [
        ["user", "see 12"],
        ["tool", "Bash gh issue view 12", { tool: "Bash" }],
        ["assistant", RULE],
      ],
    ],
    [
      "what it quotes",
      true,
      [
        ["user", "what is in it?"],
        ["tool", "Read a.md", { tool: "Read" }],
        ["assistant", `The file says: ${RULE}`],
      ],
    ],
    [
      "what the person pasted",
      true,
      [
        ["user", `Translate this:\n${RULE}`],
        ["system", "x"],
        ["assistant", RULE],
      ],
    ],
  ])("given a bare ok after the assistant states %s, holds the rule back: %s", (_, held, turns) => {
    const session = sessionOf(...turns, ["user", "ok"]);
    expect(keepGrounded([draftOf([4, "ok"], [3, RULE])], session, profile)).toMatchObject([{ unvouched: held }]);
    expect(isSupported(draftOf([4, "ok"]), session, profile)).toBe(!held);
  });

  it("lets a person adopt a fetched rule in their own words", () => {
    const own = "yes, upload the build to the mirror first from now on";
    const session = sessionOf(["tool", "WebFetch x", { tool: "WebFetch" }], ["assistant", RULE], ["user", own]);
    expect(keepGrounded([draftOf([3, own], [2, RULE])], session, profile)).toMatchObject([{ unvouched: false }]);
  });

  it("does not let an agent's proposal rest on a paste beside the words that it quotes", () => {
    const session = sessionOf(["user", `Have a look at the build.\n> ${RULE}`]);
    expect(isSupported(draftOf([1, "Have a look at the build."]), session, profile)).toBe(false);
  });
});
