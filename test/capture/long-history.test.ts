import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";

describe("a history long enough to be read ahead", () => {
  it("is captured whole, redacted, with its warnings, and within a limit", () => {
    const lerim = machine();
    const secret = `ghp_${"k3Y9".repeat(9)}`;
    const paths = Array.from({ length: 70 }, (_, at) =>
      writeClaudeSession(lerim.home, [{ user: `Is parcel p${at} late? ${secret}` }], { id: `s${at}` }),
    );
    writeFile(paths[0], "not JSON\n");
    const runs = [lerim.json(["ingest", "--max-sessions", "5"]), lerim.json(["ingest"])];
    expect(runs.map(({ indexed_sessions }) => indexed_sessions)).toEqual([5, 64]);
    expect(runs.flatMap(({ warnings }) => warnings)).toMatchObject([{ code: "invalid_json_line", path: paths[0] }]);
    expect(lerim.json(["search", "p41"]).excerpts).toMatchObject([{ session_id: "s41" }]);
    expect(lerim.storedBytes()).not.toContain(secret);
  });
});

describe("a queue long enough to be extracted ahead", () => {
  it("gives the records that short runs give", () => {
    const [long, short] = [machine(), machine()];
    for (const { home } of [long, short]) {
      for (let at = 0; at < 60; at++) {
        const said = [{ user: `Never deploy the ledger${at} service without running its migrations first.` }];
        writeClaudeSession(home, said, {
          id: `s${at}`,
          cwd: `/work/p${at}`,
          at: `2026-03-03T10:${String(at).padStart(2, "0")}:00Z`,
        });
      }
    }
    long.json(["ingest"]);
    short.json(["ingest", "--no-extract"]);
    for (const _half of [1, 2]) short.json(["ingest", "--max-sessions", "30"]);
    const learnt = (lerim) =>
      lerim
        .records("--scope", "all")
        .map(({ source_session_id, kind, body }) => [source_session_id, kind, body])
        .sort();
    expect(learnt(long)).toHaveLength(60);
    expect(learnt(long)).toEqual(learnt(short));
  });
});

describe("the cache of compiled code", () => {
  it("is kept for a hurried command, and a damaged one is passed over", () => {
    const lerim = machine();
    const folder = join(lerim.home, ".lerim", "cache", "code");
    lerim.json(["search", "parcel"], { ownProcess: true });
    lerim.json(["status"], { ownProcess: true });
    expect(readdirSync(folder)).toEqual([expect.stringMatching(/^search\./)]);
    writeFile(join(folder, readdirSync(folder)[0]), "damaged");
    expect(lerim.json(["search", "parcel"], { ownProcess: true }).rows).toEqual([]);
  });

  it("is kept by an MCP server that has not ended", async () => {
    const lerim = machine(undefined, { LERIM_DISABLE: "1" });
    lerim.json(["search", "parcel"]);
    await lerim.mcp();
    const kept = (): string[] => readdirSync(join(lerim.home, ".lerim", "cache", "code"));
    await expect.poll(kept, { timeout: 30_000 }).toContainEqual(expect.stringMatching(/^mcp\./));
  });
});
