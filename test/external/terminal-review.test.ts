import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { corrector, JEST, MOCHA, NPM, PNPM, VITEST } from "../support/corrector.js";
import { CLI } from "../support/lerim.js";

/** The program in a real terminal, which util-linux's `script` provides. Each key is typed once its cue has been printed. */
async function atTerminal(
  { env, cwd }: Awaited<ReturnType<typeof corrector>>,
  args: string[],
  typing: [cue: string, keys: string][],
) {
  const command = `stty cols 200 rows 50; ${[process.execPath, CLI, ...args].map((word) => `'${word}'`).join(" ")}`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd, env: { ...env, PATH: process.env.PATH, NO_COLOR: "1" } });
  const closed = once(child, "close");
  onTestFinished(() => void child.kill());
  let [printed, seen] = ["", 0];
  child.stdout.on("data", (chunk) => {
    printed += stripVTControlCharacters(String(chunk));
  });
  for (const [cue, keys] of typing) {
    await expect.poll(() => printed.slice(seen), { timeout: 60_000 }).toContain(cue);
    seen = printed.length;
    child.stdin.write(keys);
  }
  return { status: (await closed)[0], printed };
}

it("goes through the brief with keep, drop, undo, pin and reword, and asks before a rewording displaces a rule", async () => {
  const shop = await corrector();
  const { act, say, add, cwd, bodies } = shop;
  const said = [
    "Never deploy on Fridays.",
    "Never edit the generated files by hand.",
    "Never skip the linter.",
    "Never commit secrets.",
  ];
  await say(Object.fromEntries(said.map((text, at) => [`s${at}`, { cwd, text }])));
  await add(PNPM);
  const [{ records }] = (await act("openingBrief", { project: cwd })).sections;
  const [kept, pinned] = records.filter(({ reviewed_at }) => !reviewed_at);
  const keys = (...typed: string[]) => typed.map((key): [string, string] => ["q quit", key]);
  const { status, printed } = await atTerminal(
    shop,
    ["review", "brief"],
    [...keys("k", "d", "u", "p", "d", "r"), ["Its new words", `\x15${NPM}\r`], ["n no", "y"]],
  );
  expect([status, printed]).toEqual([
    0,
    expect.stringMatching(/Passing over 1 line.*Would be replaced: Always use pnpm.*Reviewed 4 lines/s),
  ]);
  expect(await bodies()).toEqual([NPM, kept.body, pinned.body].sort());
  expect((await act("why", { record_id: pinned.record_id })).record.applies).toEqual({ always: true, pinned: true });
});

it("settles only the conflicts that it shows, and changes nothing when the person declines", async () => {
  const shop = await corrector();
  for (const body of [JEST, VITEST, MOCHA, PNPM]) await shop.add(body);
  await atTerminal(
    shop,
    ["review"],
    [
      ["q quit", "1"],
      ["q quit", "q"],
    ],
  );
  expect([(await shop.bodies()).length, (await shop.state()).waiting.conflicts.length]).toEqual([3, 1]);
  const npm = await shop.suggest(NPM);
  const before = await shop.state();
  const declined = await atTerminal(shop, ["review", "accept", npm], [["Go ahead?", "n"]]);
  expect([declined.status, declined.printed.includes(`Would be replaced: ${PNPM}`), await shop.state()]).toEqual([
    1,
    true,
    before,
  ]);
});
