import { spawnSync } from "node:child_process";
import type { Environment } from "../core/environment.js";
import type { CodeName } from "../core/records/code-names.js";

const SECONDS = 30;
/** Changelogs, plans and lock files still mention names that were removed from the code, so they are not searched. */
const NOT_CODE = ["*.md", "*.mdx", "*.txt", "*.rst", "*.jsonl", "*.lock", "*-lock.*"].map((glob) => `:(exclude)${glob}`);

/** Asks git what a repository contains. Each method throws if git fails, so that a failure is not mistaken for a missing name. */
export interface GitContents {
  /** The names that occur in `commit`, or by default in the working tree. */
  holding(names: CodeName[], commit?: string): Set<string>;
  /** The first-parent history of the current branch, latest first. */
  history(): { commit: string; at: number }[];
}

export function gitContents(folder: string, env: Environment): GitContents {
  function git(args: string[], input = ""): string[] {
    // Turn off fsmonitor, through which a repository's config could run a program, and a partial clone's lazy fetching.
    const { status, stdout, stderr, error } = spawnSync(
      "git",
      ["-c", "core.fsmonitor=false", "-c", "core.quotePath=false", ...args],
      {
        ...{ cwd: folder, input, encoding: "utf8", maxBuffer: 1 << 28, timeout: SECONDS * 1000, windowsHide: true },
        env: { PATH: env.vars.PATH, HOME: env.home, GIT_NO_LAZY_FETCH: "1", GIT_OPTIONAL_LOCKS: "0" },
      },
    );
    // `git grep` exits 1 when nothing matches.
    if (status !== 0 && (status !== 1 || stderr !== "")) throw error ?? new Error(`git ${args[0]} failed in ${folder}`);
    return stdout.split("\n").filter(Boolean);
  }

  function files(commit?: string): string[] {
    if (commit) return git(["ls-tree", "-r", "--name-only", commit]);
    const deleted = new Set(git(["ls-files", "--deleted"]));
    return git(["ls-files", "--cached", "--others", "--exclude-standard"]).filter((file) => !deleted.has(file));
  }

  return {
    holding(names, commit) {
      const [paths, symbols] = [true, false].map((wanted) =>
        names.flatMap(({ text, isPath }) => (isPath === wanted ? text : [])),
      ) as [string[], string[]];
      const listing = paths.length > 0 ? `/${files(commit).join("/\n/")}/` : "";
      const search = [
        "grep",
        "--no-color",
        "--no-line-number",
        "--no-column",
        "-Iohw",
        "-F",
        "-f",
        "-",
        commit ?? "--untracked",
        "--",
        ...NOT_CODE,
      ];
      const found = symbols.length > 0 ? git(search, symbols.join("\n")) : [];
      return new Set([...paths.filter((path) => listing.includes(`/${path.replace(/\/$/, "")}/`)), ...found]);
    },
    history: () =>
      git(["log", "--first-parent", "--no-show-signature", "--format=%H %ct", "--ignore-missing", "HEAD", "--"]).map((line) => ({
        commit: line.slice(0, line.indexOf(" ")),
        at: Number(line.slice(line.indexOf(" "))) * 1000,
      })),
  };
}
