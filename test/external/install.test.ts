// Installs the package outside the checkout, as a user would. It needs the npm registry and a second Node.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { git, repository } from "../support/histories.js";
import { scratchFolder, writeFile } from "../support/scratch.js";

const ROOT = resolve(import.meta.dirname, "../..");
const INSTALL_MILLISECONDS = 600_000;
const work = mkdtempSync(join(tmpdir(), "lerim-install-"));
const clone = join(work, "clone");
const npm = (cwd, ...args) => execFileSync("npm", [...args, "--no-audit", "--no-fund"], { cwd, encoding: "utf8", stdio: "pipe" });

/** Runs an installed program on the example history, with no PATH and no network. */
function offline(node, program, home, args) {
  const command = ["--map-root-user", "--net", node, program, ...args];
  return execFileSync("/usr/bin/unshare", command, { cwd: home, env: { HOME: home }, encoding: "utf8" });
}

function exampleHome() {
  const home = scratchFolder();
  cpSync(join(ROOT, "examples", "home"), home, { recursive: true });
  return home;
}

function expectMainJob(node, program, home = exampleHome()) {
  expect(JSON.parse(offline(node, program, home, ["ingest", "--force", "--json"])).extracted_sessions).toBe(5);
  expect(JSON.parse(offline(node, program, home, ["search", "pnpm", "--json"])).rows[0].body).toContain("pnpm");
}

beforeAll(() => {
  const files = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name)))) cpSync(join(ROOT, file), join(clone, file));
  repository(clone);
  git(clone, "add", "--all");
  git(clone, "commit", "-m", "Everything");
});
afterAll(() => rmSync(work, { recursive: true, force: true }));

describe("installing", { timeout: INSTALL_MILLISECONDS }, () => {
  it("works from a tarball with install scripts off, on two Node majors, and as a typed library", () => {
    const project = join(work, "project");
    mkdirSync(project);
    npm(clone, "pack", "--pack-destination", project);
    const [tarball] = readdirSync(project);
    writeFile(join(project, "package.json"), '{"type": "module"}');
    npm(project, "install", "--ignore-scripts", `./${tarball}`);

    const home = exampleHome();
    const program = join(project, "node_modules", ".bin", "lerim");
    expectMainJob(process.execPath, program, home);
    const otherNode = join(execFileSync(join(ROOT, ".ci", "install-clients"), { encoding: "utf8" }).trim(), "node");
    expect(execFileSync(otherNode, ["--version"], { encoding: "utf8" })).toMatch(/^v24\./);
    expectMainJob(otherNode, program, home);

    const use = `import { openLerim } from "lerim";
      import { connectLerim } from "lerim/client";
      const remote = connectLerim({ token: "unused" });
      // @ts-expect-error That is no signal.
      export const unknown = () => remote.feedback("rec_1", "maybe");
      const { rows } = await openLerim().search({ query: "pnpm" });
      export const bodies: string[] = rows.map((row) => row.body);
      // @ts-expect-error A search needs a query.
      export const wrong = () => openLerim().search({ limit: 1 });
      // @ts-expect-error A body is text.
      export const count: number | undefined = rows[0]?.body;
      console.log(bodies[0]);`;
    writeFile(join(project, "use.ts"), use);
    const flags = ["--strict", "--module", "nodenext", "--target", "es2023", "use.ts"];
    execFileSync(join(ROOT, "node_modules", ".bin", "tsc"), flags, { cwd: project, stdio: "inherit" });
    expect(offline(process.execPath, join(project, "use.js"), home, [])).toContain("pnpm");
  });

  it("works from a git URL", () => {
    const prefix = join(work, "global");
    npm(work, "install", "--global", "--install-links", "--prefix", prefix, `git+${pathToFileURL(clone)}`);
    expect(readdirSync(join(prefix, "bin")).sort()).toEqual(["lerim", "lerim-mcp"]);
    expectMainJob(process.execPath, join(prefix, "bin", "lerim"));
  });
});
