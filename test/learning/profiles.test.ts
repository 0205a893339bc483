import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { machine } from "../support/lerim.js";
import { writeFile } from "../support/scratch.js";
import { library, ticket } from "../support/traces.js";

const LETTINGS = readFileSync(resolve(import.meta.dirname, "../../docs/examples/profiles/lettings.yaml"), "utf8");

it.each([
  ["a mark, CRLF and blank lines", `\ufeff\r\n${LETTINGS.replaceAll("\n", "\r\n\r\n")}`],
  ["an id in capitals, and keys of its own", `---\nversion: 2\n${LETTINGS.replace("id: lettings", "id: Lettings")}`],
  ["one sentence for a list", LETTINGS.replace("scope_rules:\n  -", "scope_rules:")],
])("reads a profile with %s as the clean one", async (_, text) => {
  const { lerim, write } = library();
  const clean = await lerim.profileValidate({ file: write("p.yaml", LETTINGS) });
  expect(await lerim.profileValidate({ file: write("p.yaml", text) })).toEqual(clean);
});

it.each([
  ["id: a\ndisplay_name: A", /description is missing; focus_rules needs/],
  [LETTINGS.replace("  - Who", "\t- Who"), /line 5/],
  [LETTINGS.replace("id: lettings", "id: support"), /bundled/],
  [LETTINGS.replace("id: lettings", "id: my.app"), /letters, digits/],
  [LETTINGS.replace(": customer", ": king"), /tenant=king/],
  [Buffer.from(LETTINGS, "utf16le"), /UTF-8/],
  ["", /must be YAML/],
])("refuses a faulty profile with the cause (%#)", async (text, cause) => {
  const { lerim, write } = library();
  await expect(lerim.profileRegister({ file: write("p.yaml", text) })).rejects.toThrow(cause);
});

it("applies a registered profile's roles and outsiders, as its file is now", async () => {
  const { lerim, write, importText } = library();
  await lerim.profileRegister({ file: write("p.yaml", LETTINGS) });
  const created = async (role, scope) => (await importText(ticket(role), { source_profile: "lettings", scope })).records_created;
  expect([await created("tenant", "domain:a"), await created("caretaker", "domain:a")]).toEqual([0, 1]);
  expect(await lerim.profileShow({ name: "lettings" })).toMatchObject({
    source: "custom",
    scope_count: 1,
    records_by_kind: { constraint: 1 },
  });

  write("p.yaml", `${LETTINGS}outsiders: [Caretaker]\n`);
  expect(await created("caretaker", "domain:b")).toBe(0);
});

it("gives an id to one file, and lets a broken file spoil only its own profile", async () => {
  const { lerim, write, importText } = library();
  await lerim.profileRegister({ file: write("a.yaml", LETTINGS) });
  await expect(lerim.profileRegister({ file: write("b.yaml", LETTINGS) })).rejects.toThrow("a.yaml");
  await lerim.profileRegister({ file: "b.yaml", force: true });
  write("b.yaml", "id: [");

  const { profiles, invalid } = await lerim.profileList();
  expect(profiles.map(({ source_profile }) => source_profile).sort()).toEqual([
    "coding",
    "compliance",
    "generic",
    "ops",
    "research",
    "support",
  ]);
  expect(invalid).toMatchObject([{ source_profile: "lettings" }]);
  expect(await importText(ticket())).toMatchObject({ records_created: 1 });
  await expect(lerim.profileShow({ name: "nope" })).rejects.toThrow("no profile");
});

it("steers the local extractor by what a profile calls noise", () => {
  const lerim = machine();
  const rules =
    "focus_rules: Deposits and repairs\nreject_as_noise: Parking arrangements\nevidence_rules: Staff\nscope_rules: All flats";
  lerim.json([
    "profile",
    "register",
    writeFile(join(lerim.home, "flats.yaml"), `id: flats\ndisplay_name: Flats\ndescription: Flats\n${rules}`),
  ]);
  const said = ["Never promise a parking space to a new tenant.", "Never hold a deposit for more than 14 days."];
  const input = JSON.stringify(said.map((content) => ({ role: "supervisor", content })));
  const kept = ["generic", "flats"].map((profile) => {
    lerim.json(["trace", "import", "-", "--source-profile", profile, "--scope", `domain:${profile}`], { input });
    return lerim
      .records("--in", `domain:${profile}`)
      .map(({ body }) => body)
      .sort();
  });
  expect(kept).toEqual([said.toSorted(), [said[1]]]);
});

it("has doctor name a registered profile whose file has gone", () => {
  const lerim = machine();
  const path = writeFile(join(lerim.home, "lettings.yaml"), LETTINGS);
  const found = () =>
    JSON.parse(lerim.run(["doctor", "--json"]).stdout).findings.filter(({ code }) => code === "profile_unreadable");
  lerim.json(["profile", "register", path]);
  expect(found()).toEqual([]);
  rmSync(path);
  expect(found()).toMatchObject([{ severity: "problem", message: expect.stringContaining(path) }]);
});
