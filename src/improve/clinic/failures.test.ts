import { describe, expect, it } from "vitest";
import { groupFailures } from "./failures.js";

type Failed = [calls: string | string[], output: string, tool?: string];

/** Each failure in a session of its own. */
function grouped(...failures: Failed[]) {
  const calls = failures.map(([lines, text, tool = "Bash"], at) => ({
    ...{ session_key: at, turn: 2, speaker: "tool" as const, at: `2026-03-0${at + 1}`, scope_id: "shop", tool },
    text: `Exit code 1\n${text}`,
    calls: [lines].flat().map((line) => `${tool} ${line}`),
  }));
  return groupFailures(calls).map(({ command, cause, times }) => [command, cause, times.length]);
}
const twice = (...failure: Failed) => grouped(failure, failure);

describe("failures with one cause", () => {
  it("blames the command of a chain that the error names", () => {
    expect(twice("git status && sed -r s/a/b/ x | head", "On branch main\nsed: illegal option -- r")).toEqual([
      ["sed", "sed: illegal option -- r", 2],
    ]);
    expect(twice("make gen && git add out/a.js", "fatal: pathspec 'out/a.js' did not match any files")[0][0]).toBe("git add");
    expect(twice("cd app && timeout 5 make", "zsh: command not found: timeout")[0][0]).toBe("timeout");
  });

  it("blames the one of several calls at once that the error names", () => {
    expect(twice(["git log", "helm lint --all"], "Error: unknown flag: --all")[0][0]).toBe("helm lint");
  });

  it("blames the command that the failures share, and none where that cannot be told", () => {
    const error = "error: no active account is set";
    expect(grouped(["make && deploy up", error], ["git pull && deploy up", error])[0][0]).toBe("deploy up");
    expect(twice("make && deploy up", error)).toEqual([[undefined, error, 2]]);
  });

  it("joins one error about different paths, but not different things that are missing", () => {
    expect(grouped(["ls a/*", "zsh: no matches found: a/*"], ["ls b/*.md", "zsh: no matches found: b/*.md"])).toHaveLength(1);
    const missing = (path: string): Failed => [`cat ${path}`, `cat: ${path}: No such file or directory`];
    expect(grouped(missing("src/a.ts"), missing("src/b.ts"))).toEqual([]);
    expect(grouped(missing("src/cart/"), missing("test/cart/"))).toEqual([]);
    expect(grouped(missing("/ann/shop/docs/setup.md"), missing("/bo/work/shop/docs/setup.md"))).toHaveLength(1);
  });

  it("reads the reason out of an API's reply, and from the line after a colon", () => {
    expect(twice("gh api x", '{"errors":[{"message":"Resource not accessible"}]}')[0][1]).toBe("error: Resource not accessible");
    const ignored = (path: string): Failed => ["git add .", `These paths are ignored by a rule:\n${path}`];
    expect(grouped(ignored("dist"), ignored("notes"))).toEqual([]);
  });

  it.each([
    "--- FAIL: TestCart (0.01s)\nFAIL\nFAIL\tshop/cart\t0.2s",
    " ELIFECYCLE  Command failed with exit code 1.",
    "make: *** [test] Error 2",
    "gh: Not Found (HTTP 404)",
    "Error: context deadline exceeded",
    "src/cart.ts(3,1): error TS2304: Cannot find name 'total'.",
    "Traceback (most recent call last):\nKeyError: 'total' is missing",
    "[cart] Warning: could not parse the sample\n 2 fail",
    '  throw new Error("cannot be empty");',
    "<tool_use_error>String to replace not found in file.\nString: a</tool_use_error>",
    "The user doesn't want to proceed with this tool use. It was denied.",
  ])("takes no cause from %j", (output) => {
    expect(twice("make test", output)).toEqual([]);
  });

  it("leaves out what failed in one session only", () => {
    const call = { session_key: 1, speaker: "tool" as const, at: null, scope_id: "shop", tool: "Bash", calls: ["Bash make"] };
    expect(groupFailures([1, 2, 3].map((turn) => ({ ...call, turn, text: "make: command not found" })))).toEqual([]);
  });
});
