import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { withDatabase } from "../../src/sources/database.js";
import { pieces } from "../redaction/pieces.js";
import { said } from "../support/full-home.js";
import { writeClaudeSession } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";
import { LONG, launch, submission, wordFor } from "./processes.js";

const KILLS_EACH = LONG ? 40 : 2;
const DOUBLES = [
  "select text from turns where speaker = 'user' and text != '' group by text having count(*) > 1",
  "select session_key from records where kind = 'episode' group by session_key having count(*) > 1",
  "select quote from evidence join records using (record_id) where kind != 'episode' and status != 'archived' group by quote having count(*) > 1",
  "select record_id from records where record_id not in (select record_id from versions)",
  "select record_id from evidence where session_key not in (select key from sessions)",
];

it("loses and doubles nothing when killed at any moment", { timeout: 1_800_000 }, async () => {
  const lerim = machine();
  const store = join(lerim.home, ".lerim", "lerim.db");
  const { below } = pieces(29);
  const [written, kept, forgotten] = [[] as string[], new Set<string>(), new Set<string>()];
  let serial = 0;
  const rule = (word) => `Never deploy ${word} without ${word}ian approval.`;
  const clientConfig = join(lerim.home, ".cursor", "mcp.json");
  const others = {
    mcpServers: Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`server${at}`, { command: "other" }])),
  };
  const stored = () =>
    withDatabase(store, (db) =>
      db
        .prepare("select session_id from sessions")
        .all()
        .map((row) => row.session_id),
    );

  /** Each prepares a command, and says what its acknowledgement promises. */
  const work = {
    ingest() {
      for (let count = 0; count < 3; count++) {
        const id = wordFor(serial++);
        written.push(id);
        writeClaudeSession(lerim.home, said(rule(id)), { id });
      }
      return { args: ["ingest"], acknowledged: () => written.filter((id) => !forgotten.has(id)).map((id) => kept.add(id)) };
    },
    submit() {
      const id = wordFor(serial++);
      return { args: ["mcp"], input: submission(id, rule(id)), acknowledged: () => kept.add(id) };
    },
    curate: () => ({ args: ["curate"] }),
    forget() {
      if (stored().length === 0) lerim.json(work.ingest().args);
      const id = stored().at(-1);
      kept.delete(id);
      const settle = () => (stored().includes(id) ? kept : forgotten).add(id);
      return {
        args: ["forget", "--session", id, "--yes"],
        settle,
        acknowledged: () => expect(lerim.storedBytes()).not.toContain(`${id}ian`),
      };
    },
    connect() {
      writeFile(clientConfig, JSON.stringify(others, null, 2));
      const settle = () => expect(JSON.parse(readFileSync(clientConfig, "utf8"))).toMatchObject(others);
      return { args: ["connect", "cursor", "--mode", "mcp"], settle };
    },
  };

  const kills = Object.fromEntries(Object.keys(work).map((name) => [name, 0]));
  const durations = {};
  let finished = 0;
  while (Object.values(kills).some((count) => count < KILLS_EACH)) {
    for (const name of Object.keys(work).filter((name) => kills[name] < KILLS_EACH)) {
      const { args, input, acknowledged, settle } = work[name]();
      // Node's own start touches nothing, so the kills fall after it.
      const killAfter = durations[name] && (durations[name] * (400 + below(650))) / 1000;
      const { killed, status, stdout, stderr, milliseconds } = await launch(lerim, args, { input, killAfter });
      // Each kill lengthens the window, so that it keeps reaching the end of a command that has grown slower.
      if (killed) [kills[name], durations[name]] = [kills[name] + 1, durations[name] * 1.08];
      else [durations[name], finished] = [milliseconds, finished + 1];
      if (!killed) expect(status, stderr + stdout).toBe(0);
      settle?.();
      if (!killed || stdout.includes('"imported"')) acknowledged?.();
      withDatabase(store, (db) => {
        expect(db.prepare("pragma store.integrity_check").get().integrity_check).toBe("ok");
        for (const query of DOUBLES) expect(db.prepare(query).all(), query).toEqual([]);
      });
      expect(stored()).toEqual(expect.arrayContaining([...kept]));
    }
  }

  lerim.run(["retry", "--all"]);
  lerim.json(["ingest"]);
  const unfinished = withDatabase(store, (db) =>
    db.prepare("select session_id from sessions where agent = 'claude' and extracted_hash is not content_hash").all(),
  );
  expect(unfinished).toEqual([]);
  expect(stored()).toEqual(expect.arrayContaining(written.filter((id) => !forgotten.has(id))));
  const bytes = lerim.storedBytes();
  expect([...forgotten].filter((id) => bytes.includes(`${id}ian`))).toEqual([]);
  console.log("kills", kills, { finished, sessions: stored().length, forgotten: forgotten.size });
});
