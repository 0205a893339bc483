import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Config, loadConfig } from "../../src/core/config/config.js";
import { currentEnvironment } from "../../src/core/environment.js";
import { bookmarksFolder, openBookmarks, saveBookmarks, WORTH_A_BOOKMARK } from "../../src/ingest/capture/bookmarks.js";
import { readSanitised } from "../../src/ingest/capture/session-cache.js";
import { type Bookmarks, followLog } from "../../src/sources/growing-log.js";
import type { Source } from "../../src/sources/source.js";
import { claudeLines, claudePath, type Said } from "../support/histories.js";
import { machine } from "../support/lerim.js";
import { jsonLines, scratchFolder, writeFile } from "../support/scratch.js";
import { copyStore, sourceNamed } from "../support/sources.js";

const FIXTURES = resolve(import.meta.dirname, "../../fixtures");
const PADDING = `${" ".repeat(WORTH_A_BOOKMARK)}\n`;
const SECRET = `ghp_${"k3Y9".repeat(9)}`;

const cases = ["claude", "codex", "pi"].flatMap((agent) =>
  readdirSync(join(FIXTURES, agent)).map((name) => ({ agent, name: `${agent}/${name}` })),
);

/** A fixture whose files are long enough for a bookmark and hold secrets. `cutTo` leaves a share of each. */
function growingStore(name: string) {
  const root = copyStore(join(FIXTURES, name));
  const files = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".jsonl"))
    .sort()
    .map((file) => join(root, file))
    .map((path) => ({ path, bytes: Buffer.from(readFileSync(path, "utf8").replaceAll(" the ", ` the ${SECRET} é `)) }));
  const cutTo = (shares: number[]) =>
    files.forEach(({ path, bytes }, at) => {
      const kept = bytes.subarray(0, Math.round((bytes.length * shares[at % shares.length]) / 1000));
      writeFileSync(path, Buffer.concat([Buffer.from(PADDING), kept]));
    });
  return { root, cutTo };
}

function emptyConfig(): Config {
  const home = scratchFolder();
  return loadConfig({ ...currentEnvironment(), home, vars: {} });
}

/** Reads each session from its kept bookmarks, expects what a fresh reading gives, and counts the bookmarks that served. */
function readOn(source: Source, root: string, config: Config): number {
  let served = 0;
  for (const ref of source.scan([root]).refs) {
    const bookmarks = openBookmarks({ connected: { source, roots: [root] }, ref, key: 1, grown: true }, config);
    // So that a reader is saved at every cut.
    bookmarks.step = 0;
    expect(readSanitised(source, ref, config.dataDir, bookmarks)).toStrictEqual(readSanitised(source, ref, config.dataDir));
    saveBookmarks(bookmarks, config);
    if (existsSync(bookmarks.file)) expect(readFileSync(bookmarks.file, "utf8")).not.toContain(SECRET);
    served += bookmarks.earlier.size;
  }
  return served;
}

const shares = fc.array(fc.noBias(fc.nat(1000)), { minLength: 3, maxLength: 3 });

describe.each(cases)("$name, cut at random bytes", ({ agent, name }) => {
  it("reads from a bookmark as it does from the start, as it grows and shrinks", () => {
    const [{ root, cutTo }, config] = [growingStore(name), emptyConfig()];
    let served = 0;
    const property = fc.property(fc.array(shares, { minLength: 2, maxLength: 6 }), (steps) => {
      for (const step of [...steps.sort((a, b) => a[0] - b[0]), [1000]]) {
        cutTo(step);
        served += readOn(sourceNamed(agent), root, config);
      }
    });
    fc.assert(property, { seed: 11, numRuns: 12 });
    expect(served).toBeGreaterThan(20);
  });

  it("is stored the same when ingested in steps as when ingested once", () => {
    const { root, cutTo } = growingStore(name);
    const [stepwise, once] = [machine(), machine()];
    for (const lerim of [stepwise, once]) lerim.json(["connect", agent, "--path", root]);
    const cuts = fc.sample(fc.noBias(fc.integer({ min: 500, max: 999 })), { seed: 11, numRuns: 3 });
    for (const share of [...cuts.sort((a, b) => a - b), 1000]) {
      cutTo([share]);
      stepwise.json(["ingest"]);
    }
    once.json(["ingest"]);
    // Turns are numbered as first captured, and one that a later line withdrew stays, marked.
    const said = (lerim) => {
      const rows = lerim
        .run(["export"])
        .stdout.trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      const turns = rows.filter(({ type, state }) => type === "turn" && (state === "live" || state === "inherited"));
      return turns.map(({ fingerprint, state, metadata, text }) => [text, fingerprint, state, metadata]).sort();
    };
    expect(said(once).length).toBeGreaterThan(1);
    expect(said(stepwise)).toEqual(said(once));
  });
});

describe("a transcript that holds a secret", () => {
  function transcript() {
    const root = scratchFolder();
    const write = (...texts: string[]) =>
      writeFile(
        join(root, "live.jsonl"),
        PADDING +
          jsonLines(
            claudeLines(
              texts.map((user) => ({ user })),
              { id: "live" },
            ),
          ),
      );
    return { root, write, source: sourceNamed("claude") };
  }

  it("is read on from its bookmark, also after a rewrite has moved the secret", () => {
    const [{ root, write, source }, config] = [transcript(), emptyConfig()];
    const said = `Use ${SECRET} and <private>the "blue"\ndoor</private> today.`;
    const served = [[said], [said, "Next."], ["First.", said], ["First.", said, "Next."]].map((texts) => {
      write(...texts);
      return readOn(source, root, config);
    });
    expect(served).toEqual([0, 1, 0, 1]);
    const [file] = readdirSync(bookmarksFolder(config.dataDir));
    expect(readFileSync(join(bookmarksFolder(config.dataDir), file), "utf8")).not.toContain("blue");
  });

  it("is read on from a bookmark that leaves out the secret where a later turn repeats it", () => {
    const [{ root, write, source }, config] = [transcript(), emptyConfig()];
    const password = `harbor${2208}`;
    const said = [`The password is ${password}`, `Try ${password} again.`];
    const served = [said, [...said, "Next."], [...said, "Next.", `Still ${password}?`]].map((texts) => {
      write(...texts);
      return readOn(source, root, config);
    });
    expect(served).toEqual([0, 1, 1]);
    const [file] = readdirSync(bookmarksFolder(config.dataDir));
    expect(readFileSync(join(bookmarksFolder(config.dataDir), file), "utf8")).not.toContain(password);
  });

  it("gets no bookmark where the store is shared", () => {
    const [{ root, write, source }, config] = [transcript(), emptyConfig()];
    write(SECRET);
    const found = { connected: { source, roots: [root] }, ref: source.scan([root]).refs[0], key: 1, grown: true };
    expect(openBookmarks(found, config)).toBeDefined();
    expect(openBookmarks(found, { ...config, databaseUrl: "postgres://localhost/lerim" })).toBeUndefined();
  });
});

describe("a log with a bookmark", () => {
  const parsed: unknown[] = [];
  class Tally {
    values: unknown[] = [];
    add(value: unknown) {
      parsed.push(value);
      this.values.push(value);
    }
  }

  it.each([
    ["has grown", '1\n"two"\n34\n5\n', [34, 5]],
    ["was rewritten to the same length", '1\n"owt"\n3', [1, "owt", 3]],
    ["was truncated", "1\n", [1]],
    ["was replaced by a longer one", "6\n7\n8\n9\n10\n11\n", [6, 7, 8, 9, 10, 11]],
  ])("parses only what it must when it %s", (_, text, wanted) => {
    const path = writeFile(join(scratchFolder(), "log.jsonl"), '1\n"two"\n3');
    const first: Bookmarks = { earlier: new Map(), later: new Map(), step: 0 };
    followLog(path, [Tally], [], first);
    writeFileSync(path, text);
    parsed.length = 0;
    const { values } = followLog(path, [Tally], [], { earlier: first.later, later: new Map(), step: 0 });
    expect(parsed).toEqual(wanted);
    expect(values).toEqual(followLog(path, [Tally], []).values);
  });
});

describe("a session that is extracted after each turn", () => {
  const NPM = "Never use npm in this repository, always use pnpm.";
  const TABS = "Always indent the generated files with tabs.";
  const reply = { assistant: "Understood." };

  it.each<[string, Said[], string[]]>([
    ["keeps the rules of earlier turns", [{ user: NPM }, reply, { user: "Go on." }, reply, { user: TABS }], [TABS, NPM]],
    ["loses a rule that the next prompt takes back", [{ user: NPM }, { user: TABS }, reply, { user: "Scratch that." }], [NPM]],
  ])("%s, as a whole read does", (_, said, wanted) => {
    const [stepwise, once] = [machine(), machine()];
    const ingest = (lerim, count: number) => {
      writeFile(claudePath(lerim.home, "live"), jsonLines(claudeLines(said, { id: "live" }).slice(0, count)));
      lerim.json(["ingest"]);
    };
    for (let count = 1; count <= said.length; count++) ingest(stepwise, count);
    ingest(once, said.length);
    for (const lerim of [stepwise, once]) {
      const rules = lerim.records("--scope", "all").filter(({ kind }) => kind !== "episode");
      expect(rules.map(({ body }) => body).sort()).toEqual(wanted);
    }
  });
});

describe("the bookmarks of a long session", () => {
  const RULE = "Always deploy the harbour service with the amber pipeline, never by hand.";

  /** A session that has grown once, and so has its bookmarks. */
  function liveSession(opening: Said[] = [{ user: `${RULE} The key is ${SECRET}.` }, { assistant: "Understood." }]) {
    const lerim = machine();
    const said = [...opening];
    const lines = () => claudeLines(said, { id: "live" });
    const path = writeFile(claudePath(lerim.home, "live"), PADDING + jsonLines(lines()));
    const goOn = (text: string, fields = {}) => {
      said.push({ user: text, ...fields });
      appendFileSync(path, jsonLines(lines().slice(-1)));
      lerim.json(["ingest"]);
    };
    const folder = bookmarksFolder(join(lerim.home, ".lerim"));
    const files = () => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
    lerim.json(["ingest"]);
    expect(files()).toEqual([]);
    goOn("Is parcel p7 late?");
    expect(files()).toHaveLength(1);
    const texts = () => lerim.json(["session", "show", "live"]).turns.map(({ text }) => text);
    return { lerim, goOn, files, texts };
  }

  it("are private, hold no secret, and are deleted after a quiet week", () => {
    const { lerim, goOn, files, texts } = liveSession();
    goOn("And parcel p8?");
    expect(texts()).toEqual([
      `${RULE} The key is [REDACTED:github_token].`,
      "Understood.",
      "Is parcel p7 late?",
      "And parcel p8?",
    ]);
    expect(lerim.storedBytes()).not.toContain(SECRET);
    if (process.platform !== "win32") expect(statSync(files()[0]).mode & 0o777).toBe(0o600);
    utimesSync(files()[0], 0, Date.now() / 1000 - 8 * 86_400);
    lerim.json(["ingest"]);
    expect(files()).toEqual([]);
  });

  it("are passed over when damaged", () => {
    const { goOn, files, texts } = liveSession();
    writeFileSync(files()[0], readFileSync(files()[0], "utf8").replace("parcel p7", "parcel p0"));
    goOn("And parcel p8?");
    expect(texts().slice(2)).toEqual(["Is parcel p7 late?", "And parcel p8?"]);
  });

  it("are passed over once the redaction rules have changed", () => {
    const { lerim, goOn, files, texts } = liveSession();
    writeFile(join(lerim.home, ".lerim", "config.toml"), "[redaction]\npatterns = ['p\\d']\n");
    goOn("And parcel p8?");
    expect(texts()).toContain("Is parcel [REDACTED:custom] late?");
    expect(readFileSync(files()[0], "utf8")).not.toContain("p7");
  });

  it("go with a forgotten record, and do not bring it back", () => {
    const { lerim, goOn } = liveSession([{ user: RULE }, { assistant: "Understood." }]);
    lerim.json(["forget", "--record", lerim.records("--scope", "all")[0].record_id, "--yes"]);
    expect(lerim.storedBytes()).not.toContain("amber pipeline");
    goOn("And parcel p8?");
    expect(lerim.storedBytes()).not.toContain("amber pipeline");
  });

  it("keep nothing that was said during a pause", () => {
    const { lerim, goOn } = liveSession();
    lerim.json(["pause"]);
    goOn("The walnut offer is off the record.", { timestamp: new Date().toISOString() });
    lerim.json(["resume"]);
    goOn("And parcel p8?", { timestamp: new Date().toISOString() });
    expect(lerim.storedBytes()).toContain("parcel p8");
    expect(lerim.storedBytes()).not.toContain("walnut");
  });

  it("go when the conversation expires", () => {
    const { lerim, goOn, files } = liveSession();
    writeFile(join(lerim.home, ".lerim", "config.toml"), "[retention]\nconversation_days = 1\n");
    lerim.json(["ingest"]);
    expect(files()).toEqual([]);
    goOn("And parcel p8?", { timestamp: new Date().toISOString() });
    expect(files()).toEqual([]);
  });
});
