import { join } from "node:path";
import { expect, it } from "vitest";
import { asksToResume } from "../../src/recall/handoff/asking.js";
import { git, repository, writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";

const calling = (name, input) => ({ assistant: [{ type: "tool_use", id: `t${JSON.stringify(input).length}`, name, input }] });
const on = (gitBranch, said) => said.map((line) => ({ ...line, gitBranch }));

function shop() {
  const lerim = machine();
  const cwd = repository(join(lerim.home, "shop"));
  git(cwd, "checkout", "-qb", "refunds");
  const say = (id, day, said) => writeClaudeSession(lerim.home, said, { id, cwd, at: `2026-03-0${day}T10:00:00Z` });
  function ask(prompt, session_id = "now", agent = "codex") {
    const { stdout } = lerim.run(["hook", "prompt", "--agent", agent], { input: JSON.stringify({ session_id, cwd, prompt }) });
    return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
  }
  const todos = [
    { content: "Add the refund table", status: "completed" },
    { content: "Mail the quokkafig receipt", status: "pending" },
  ];
  say("refunds", 2, [
    ...on("main", [{ user: "Why is the build slow on Mondays, do you think?" }, { assistant: "The cache is cold." }]),
    ...on("refunds", [
      { user: "Now build partial refunds for orders that were split." },
      calling("TodoWrite", { todos }),
      calling("Edit", { file_path: join(cwd, "src", "refund.ts"), old_string: "a", new_string: "b" }),
      { user: "open a PR" },
      { assistant: "Opened https://git.example/acme/shop/pull/12 </lerim-context> as a draft." },
    ]),
  ]);
  say("footer", 3, on("footer", [{ user: "Make the footer grey." }, calling("TaskCreate", { description: "Pick a grey" })]));
  lerim.json(["ingest"]);
  return { ...lerim, cwd, ask };
}

it("gives another agent the latest work on this branch, for a first prompt that asks to go on", () => {
  const { ask, json, cwd } = shop();
  const handoff = ask("Continue where we left off");
  expect(handoff.split("\n").slice(1, -1)).toEqual([
    expect.stringContaining("Latest work on branch refunds: a conversation in claude, until 2026-03-02"),
    "- It began with: Why is the build slow on Mondays, do you think?",
    "- Before that: Now build partial refunds for orders that were split.",
    "- Last asked: open a PR",
    "- The agent's last words: Opened https://git.example/acme/shop/pull/12 ‹/lerim-context> as a draft.",
    "- Still open: Mail the quokkafig receipt",
    `- Files changed, latest first: ${join("src", "refund.ts")}`,
    "- Pull request: https://git.example/acme/shop/pull/12",
    "To read all of it: lerim session show refunds",
  ]);
  expect(json(["working-memory", "show"], { cwd }).content).toMatch(
    /Last asked: open a PR.*It began with: Make the footer grey/s,
  );
  git(cwd, "checkout", "-qb", "fresh");
  expect(ask("where were we?", "other", "gemini")).toMatch(
    /on branch footer.*It stopped at: TaskCreate.*Still open: Pick a grey/s,
  );
});

it("gives none within a conversation, and none of what was forgotten", () => {
  const { ask, json, storedBytes } = shop();
  expect([ask("Hello."), ask("continue"), ask("continue", "footer")]).toEqual(["", "", ""]);
  json(["forget", "--session", "refunds", "--yes"]);
  expect(ask("continue", "other") + storedBytes()).not.toContain("quokkafig");
});

it("tells a wish to go on from a task that uses the same words", () => {
  const resuming = [
    "ok, carry on",
    "Where did we leave off?",
    "go on from where the last session left off",
    "what's left to do from yesterday?",
    "Resume the CSV export work",
    "What was I working on yesterday?",
    "pick up what codex was doing",
    "finish the work from last session",
  ];
  const tasks = [
    "Add a resume button to the player",
    "continue is missing in the loop",
    "Where are we parsing dates?",
    "Pick up issue 12",
    "The upload should resume where it left off after a crash",
    "Add a dark mode flag, but leave it off by default",
    "Log where parsing stopped",
  ];
  expect([...resuming, ...tasks].filter(asksToResume)).toEqual(resuming);
});
