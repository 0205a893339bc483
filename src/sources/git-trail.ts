import { posix } from "node:path";
import { folderKey } from "../core/projects/folders.js";
import { remoteKey } from "../core/projects/remote.js";
import { layoutOf } from "../core/projects/worktree-layout.js";
import type { Session } from "../core/session.js";

const ASKS_GIT = /\bgit (?:--no-pager )?(?:push|pull|fetch|remote|config|worktree|commit|log|show)\b|\bgh pr create\b/;
const ELSEWHERE = /\b(?:pushd|ssh|docker|submodule|clone|xargs)\b|\bgit (?:-C|--git-dir)|GIT_DIR|GH_REPO|\s(?:-R|--repo)\b/;
const CHANGE_OF_FOLDER = /(?:^|[\s;&|(])cd\s+("[^"]*"|'[^']*'|[^\s;&|)]*)/g;
const PUSH_TO_ORIGIN = /\bgit push(?: +-[\w=-]+)*(?: +origin\b| *(?:$|[;&|)]|\d>))/m;
const OUTPUT_CHARACTERS = 20_000;
const MOST = 200;

/**
 * Collects a repository's remote, worktrees and commits from the git commands in a session and their output. Commands that run
 * outside the session's folder are ignored.
 */
export class GitTrail {
  private readonly commands = new Map<unknown, string>();
  private readonly remotes: string[] = [];
  private movedTo: string | undefined;
  private readonly requests = new Set<string>();
  private readonly worktrees = new Set<string>();
  private readonly made = new Set<string>();
  private readonly saw = new Set<string>();

  get awaitsOutput(): boolean {
    return this.commands.size > 0;
  }

  /** `here` is the shell's folder, and `cwd` the session's. */
  call(id: unknown, command: string | undefined, here: string | undefined, cwd: string | undefined): void {
    if (!command || !cwd || here !== cwd || !ASKS_GIT.test(command)) return;
    // Strip heredocs: a commit message may contain words such as `cd` or `clone`.
    const bare = command.replace(/<<-?\s*['"]?(\w+)['"]?[\s\S]*?(?:\n\s*\1\b|$)/g, "");
    const leaves = [...bare.matchAll(CHANGE_OF_FOLDER)].some(
      ([, to = ""]) => folderKey(to.replace(/^["']|["']$/g, "")) !== folderKey(cwd),
    );
    if (leaves || ELSEWHERE.test(bare)) return;
    const added = /\bgit worktree add(?: +-[bB] +\S+| +-[\w-]+)* +["']?([\w./][^\s"'$;&|]*)["']?(?:$|[\s;&|])/.exec(bare)?.[1];
    if (added && cwd.startsWith("/")) this.worktrees.add(posix.resolve(cwd, added));
    const kinds = [
      PUSH_TO_ORIGIN.test(bare) && "origin",
      ...(bare.match(new RegExp(ASKS_GIT, "g")) ?? []),
      /get-url origin|remote\.origin\.url/.test(bare) && "url",
    ];
    this.commands.set(id, kinds.filter(Boolean).join(" "));
  }

  result(id: unknown, whole: string): void {
    const asked = this.commands.get(id);
    if (asked === undefined) return;
    this.commands.delete(id);
    const output = whole.slice(0, OUTPUT_CHARACTERS);
    const all = (kind: RegExp, line: RegExp): string[] =>
      kind.test(asked) ? [...output.matchAll(line)].flatMap((found) => found[1] ?? []) : [];
    const urls = [
      ...all(/origin/, /^To (\S+)\r?\n.* -> /gm),
      ...all(/pull|fetch/, /^From (\S+)\r?\n(?:.*FETCH_HEAD\r?\n)?.* -> origin\//gm),
      ...all(/remote/, /^origin\s(\S+) \(fetch\)/gm),
      ...all(/url/, /^((?:https?:\/\/|ssh:\/\/|git@)\S+)\s*$/gm).slice(0, 1),
    ];
    for (const remote of urls.flatMap((url) => remoteKey(url) ?? []))
      if (!this.remotes.includes(remote)) this.remotes.push(remote);
    const [moved] = all(/origin/, /^remote: This repository moved\b.*\r?\nremote: +(\S+)/gm);
    this.movedTo = (moved && remoteKey(moved)) || this.movedTo;
    for (const url of all(/pr create/, /^(https:\/\/\S+\/pull\/\d+)\s*$/gm)) this.requests.add(`own ${repositoryOf(url)}`);
    keep(this.worktrees, all(/worktree/, /^((?:\/|[A-Z]:\/)\S+) +[0-9a-f]{7,} [[(]/gm));
    keep(this.made, all(/commit/, /^\[[^\s\]]+(?: \(root-commit\))? ([0-9a-f]{7})[0-9a-f]*\] /gm));
    keep(this.saw, all(/log|show/, /^(?:commit |[*| ]{0,8})([0-9a-f]{7})[0-9a-f]*(?: |$)/gm));
  }

  /** A pull request that the client linked to the session. It may be in any repository that the session visited. */
  pullRequest(url: string | undefined): void {
    if (url) keep(this.requests, [`linked ${repositoryOf(url)}`]);
  }

  /** Folders that the client itself says are checkouts of one repository. */
  checkouts(folders: (string | undefined)[]): void {
    keep(
      this.worktrees,
      folders.flatMap((folder) => folder ?? []),
    );
  }

  found(cwd: string | undefined): NonNullable<Session["git"]> {
    const names = cwd ? [folderKey(cwd).split("/").at(-1)?.toLowerCase(), layoutOf(cwd)?.name] : [];
    const requested = [...this.requests].flatMap((entry) => {
      const [source, repository = ""] = entry.split(" ");
      return repository && (source === "own" || names.includes(repository.split("/").at(-1))) ? repository : [];
    });
    // The last remote seen is the current `origin`. A fork's pull requests name its upstream, so they are only a fallback.
    const remote = this.movedTo ?? this.remotes.at(-1) ?? (new Set(requested).size === 1 ? requested[0] : undefined);
    const movedFrom = this.movedTo && this.remotes.find((one) => one !== remote);
    const listed = (values: Set<string>): string[] | undefined => (values.size > 0 ? [...values] : undefined);
    return {
      remote: remote && `https://${remote}`,
      movedFrom: movedFrom && `https://${movedFrom}`,
      worktrees: listed(this.worktrees),
      made: listed(this.made),
      saw: listed(this.saw),
    };
  }
}

function repositoryOf(request: string): string {
  return remoteKey(request.replace(/\/(?:pull|pull-requests|-\/merge_requests)\/\d+.*/, "")) ?? "";
}

function keep(kept: Set<string>, values: string[]): void {
  for (const value of values) if (kept.size < MOST) kept.add(value);
}
