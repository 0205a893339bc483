// The commands of the support page, run as it prints them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { writeFile } from "../support/scratch.js";
import { quietMachine, serve } from "../support/served.js";

const PAGE = readFileSync(join(import.meta.dirname, "../../docs/support.md"), "utf8");
const block = (language: string) => new RegExp(`\`\`\`${language}\n([^\`]+)`).exec(PAGE)[1];
const command = (start: string) => new RegExp(`^lerim (${start}.*)$`, "m").exec(PAGE)[1].split(" ");

it("takes a new user from a table of tickets to a bot with memory, and on to an erasure", async () => {
  const lerim = quietMachine();
  writeFile(join(lerim.home, "tickets.csv"), block("csv"));
  lerim.json(command("trace import"));
  expect(lerim.json(command("context-brief")).content.replace(/rec_\w+/g, "rec_…")).toContain(block("text").trim());

  const headers = { authorization: `Bearer ${lerim.json(command("token create")).token}`, connection: "close" };
  const server = await serve(lerim);
  const [brief, submit] = [...PAGE.matchAll(/^curl -s localhost:8765(\S+).*\n {2}-d '(.*)'$/gm)].map(
    ([, path, body]) =>
      () =>
        server.call(path, body, headers),
  );
  await submit();
  await expect.poll(async () => (await brief()).body.content, { timeout: 60_000 }).toContain("I work nights.");

  for (const start of ["export", "forget"]) lerim.json(command(start));
  expect(readFileSync(join(lerim.home, "c-17.jsonl"), "utf8")).toContain("KT77120");
  expect(lerim.json(command("erasures")).rows).toHaveLength(1);
  expect((await brief()).body.content).toMatch(/^(?!.*Portuguese).*ask for a photo/s);
});
