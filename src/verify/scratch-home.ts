import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "../core/environment.js";
import type { JsonObject } from "../core/json.js";

const KEPT_VARIABLES = ["PATH", "LANG", "SystemRoot", "ComSpec", "PATHEXT"];

/** An isolated environment in `folder`: an empty home, a repository to work in, and none of the user's keys or settings. */
export function scratchHome(folder: string, real: Environment): Environment {
  const [home, cwd, temporary] = [join(folder, "home"), join(folder, "project"), join(folder, "tmp")];
  for (const path of [home, temporary, join(cwd, ".git", "objects"), join(cwd, ".git", "refs")])
    mkdirSync(path, { recursive: true });
  writeFileSync(join(cwd, ".git", "HEAD"), "ref: refs/heads/main\n");
  const kept = Object.fromEntries(KEPT_VARIABLES.flatMap((name) => (real.vars[name] ? [[name, real.vars[name]]] : [])));
  const vars = { ...kept, HOME: home, USERPROFILE: home, TMPDIR: temporary, TEMP: temporary, NO_COLOR: "1" };
  return { home, cwd, platform: real.platform, vars };
}

export function seedFile(path: string, content: string | JsonObject): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
}
