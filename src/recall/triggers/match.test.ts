import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { git, repository } from "../../../test/support/histories.js";
import { scratchFolder, writeFile } from "../../../test/support/scratch.js";
import { fitOf, violatesGuard } from "./match.js";
import { toolUseOf } from "./tool-use.js";

const use = (name, input, { cwd = "/work/shop", output = "", failed = false } = {}) =>
  toolUseOf({ name, input, output, failed, pending: false }, cwd);
const shell = (command, more = undefined) => use("Bash", { command }, more);

it.each([
  ["git push", "git push origin main"],
  ["git push", "npm test && git add . ; git push"],
  ["git push", "cd api\ngit -C web -c a=b push"],
  ["git push", "CI=1 sudo -u deploy timeout 30 /usr/bin/git push"],
  ["git push", "if make; then git push; fi"],
  ["git push", "bash -lc 'make && git push'"],
  ["git push", 'echo "done: $(git push 2>&1)"'],
  ["git push", "(cd api && git \\\n  push) | tail"],
  ["git push", "git commit -m \"$(cat <<'EOF'\nIt's (nearly) done\nEOF\n)\" && git push"],
  ["git push --force", "git push origin main --force"],
  ["rm -rf", "ls | xargs -n 1 rm -f -r"],
  ["prisma migrate", "npx -y prisma migrate dev"],
  ["uv run pytest", "python -m pytest -x"],
  ["./scripts/deploy.sh", "bash scripts/deploy.sh prod"],
])("finds %s in: %s", (prefix, line) => {
  expect(fitOf({ commands: [prefix] }, shell(line))).toBeGreaterThan(0);
});

it.each([
  ["git push", "echo git push"],
  ["git push", 'git commit -m "then; git push"'],
  ["git push", "grep -r 'git push' docs # && git push"],
  ["git push", "cat > notes.md <<EOF\ngit push\nEOF"],
  ["git push", "git commit -m \"$(cat <<'EOF'\nSay `git push`\ngit push\nEOF\n)\""],
  ["git push", "git stash push"],
  ["git push", "git commit -m push"],
  ["git push --force", "git push --force-with-lease"],
  ["npm test", "pnpm test"],
  ["npm", "command -v npm"],
  ["make", "cmake ."],
])("does not find %s in: %s", (prefix, line) => {
  expect(fitOf({ commands: [prefix] }, shell(line))).toBe(0);
});

it.each([
  ["db/migrations/**", "db/migrations/2026/a.sql", true],
  ["db/migrations", "api/db/migrations/a.sql", true],
  ["**/*.{ts,tsx}", "a.tsx", true],
  ["schema.sql", "/work/shop/db/schema.sql", true],
  ["src/*.ts", "src/deep/a.ts", false],
  ["/README.md", "docs/README.md", false],
  ["schema.sql", "old-schema.sql", false],
  ["work/**", "/work/shop/a.ts", false],
  ["schema.sql", "/work/other/schema.sql", false],
])("holds %s against %s: %s", (glob, file_path, fits) => {
  expect(fitOf({ files: [glob] }, use("Read", { file_path })) > 0).toBe(fits);
});

it("tells reading from editing, also in a shell and a patch, from a folder within the repository", () => {
  const root = repository(join(scratchFolder(), "shop"));
  writeFile(join(root, "vendor", "a.go"), "");
  const cwd = join(root, "vendor");
  const verdict = (one) => [fitOf({ files: ["/vendor/**"] }, one) > 0, violatesGuard({ files: ["/vendor/**"] }, one)];
  const patch = "*** Begin Patch\n*** Update File: a.go\n+x\n*** End Patch";
  const reads = [
    use("read", { filePath: "a.go" }, { cwd }),
    ...["sed -n 1,9p a.go", "cp a.go ../b"].map((line) => shell(`cat a.go; ${line}`, { cwd })),
  ];
  const edits = [
    use("apply_patch", { command: patch }, { cwd }),
    use("exec_command", { cmd: ["bash", "-lc", `apply_patch <<EOF\n${patch}\nEOF`] }, { cwd }),
    ...["sed -i s/a/b/ a.go", "echo x >> b.go", "cd .. && rm vendor/a.go"].map((line) => shell(line, { cwd })),
  ];
  expect(reads.map(verdict)).toEqual(reads.map(() => [true, false]));
  expect(edits.map(verdict)).toEqual(edits.map(() => [true, true]));
  expect(verdict(shell("echo a.go 2>&1; grep vendor/none ../x > /dev/null", { cwd }))).toEqual([false, false]);
});

it.each([
  ["sudo", "sudo -u root apt install jq", "apt install jq"],
  ["sudo rm", "sudo sh -c 'rm a'", "rm a"],
  ["HUSKY=0 git commit", "env HUSKY=0 git commit -m a", "git commit -m a"],
  ["npx", "npx prisma generate", "bunx prisma generate"],
  ["npx prisma", "npx -y prisma generate", "pnpm exec prisma generate"],
  ["poetry", "poetry run pytest", "uv run pytest"],
  ["pytest", "uv run python -m pytest", "uv add pytest"],
])("has a guard on %s refuse %s, and not %s", (prefix, ...lines) => {
  expect(lines.map((line) => violatesGuard({ commands: [prefix] }, shell(line)))).toEqual([true, false]);
});

it("refuses a change to a guarded file through its folder, a wildcard, git or a patch from elsewhere", () => {
  const cwd = repository(join(scratchFolder(), "shop"));
  writeFile(join(cwd, "db", "schema.sql"), "");
  const patch = "cd db && apply_patch <<EOF\n*** Update File: schema.sql\nEOF";
  const refused = ["rm -r db", "sed -i s/a/b/ db/*.sql", "git rm db/schema.sql", "cp new/schema.sql db", "mv db old", patch];
  const passed = ["rm -r dist", "rm db/*.log", "git rm --cached db/schema.sql", "mv a.sql db/", "cp -r db old"];
  expect([...refused, ...passed].filter((line) => violatesGuard({ files: ["db/schema.sql"] }, shell(line, { cwd })))).toEqual(
    refused,
  );
});

it("knows a file in another worktree of the repository, and none in another repository", () => {
  const [folder, fits] = [scratchFolder(), (one) => fitOf({ files: ["/db/*.sql"] }, one) > 0];
  const cwd = repository(join(folder, "shop"));
  git(cwd, "worktree", "add", "-q", join(folder, "shop-tax"));
  repository(join(folder, "blog"));
  expect(
    ["shop-tax", "blog"].map((name) => fits(use("Edit", { file_path: join(folder, name, "db", "a.sql") }, { cwd }))),
  ).toEqual([true, false]);
});

it("knows a file that the working folder reaches by another link", () => {
  const folder = scratchFolder();
  const [real, link] = [repository(join(folder, "shop")), join(folder, "link")];
  symlinkSync(real, link, "junction");
  const edited = (root, cwd) => use("Edit", { file_path: join(root, "db", "a.sql") }, { cwd }).edited;
  expect([edited(real, link), edited(link, real)]).toEqual([["db/a.sql"], ["db/a.sql"]]);
});

it("finds an error in a program's output, and not in a file that mentions it", () => {
  const output = "Error: Database is LOCKED";
  const fits = (one) => fitOf({ errors: ["database is locked"] }, one) > 0;
  expect([shell("make test | tail", { output }), use("mcp__db__query", {}, { output, failed: true })].map(fits)).toEqual([
    true,
    true,
  ]);
  expect([shell("git log | grep -i lock", { output }), use("Read", { file_path: "a" }, { output })].map(fits)).toEqual([
    false,
    false,
  ]);
});

it("ends on any command line and any glob", () => {
  const pieces = fc.constantFrom(..."\"'`$()<>|&;#\\\n *{},".split(""), "<<E", "E", "sh ", "-c ", "eval ", "x");
  const text = fc.array(pieces, { maxLength: 200, size: "max" }).map((all) => all.join(""));
  fc.assert(
    fc.property(text, text, (line, condition) => fitOf({ commands: [condition], files: [condition] }, shell(line)) >= 0),
    { seed: 15, numRuns: 1000 },
  );
  expect(shell("$(".repeat(50_000)).read).toEqual([]);
  expect(fitOf({ files: [`${"*a".repeat(90)}b`] }, use("Read", { file_path: "a".repeat(250) }))).toBe(0);
});
