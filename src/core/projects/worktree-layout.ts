import { folderKey } from "./folders.js";

/** What can be inferred from a folder's path, if it follows the layout of a tool that makes a git worktree for each task. */
export interface Layout {
  /** The repository's name, in lower case. */
  name: string;
  /** The folder in which the tool keeps that repository's worktrees. Absent if repositories of the same name would share it. */
  family?: string;
  /** The main checkout, if it can be derived from the path. */
  main?: string;
}

/**
 * Claude Code puts `.claude/worktrees` only at a repository's root. Other tools' worktree folders may also be in the home folder.
 */
const IN_CHECKOUT = /^(.+?)[\\/]\.claude[\\/]worktrees[\\/][^\\/]/;
const INSIDE = /^(.*\/([^/]+))\/\.(?:worktrees|trees|conductor)\/[^/]+$/;
/** Worktrees beside the main checkout: `shop.worktrees/x` (VS Code), `shop-worktrees/x` and `shop__worktrees/x`. */
const BESIDE = /^((.*\/([^/.][^/]*?))([.-]|__?)worktrees)\/[^/]/;
const CONDUCTOR = /^(.*\/conductor\/workspaces\/([^/]+))\/[^/]/;
const BY_NAME = [
  /\/(?:\.codex|vibe-kanban)\/worktrees\/[^/]+\/([^/]+)/,
  /\/(?:\.|(?:\.[\w-]+|git|claude|codex|copilot|agent)[-_])?worktrees\/([^/]+)\/[^/]/,
];

/** The main checkout, if the folder is in its `.claude/worktrees`. */
export function checkoutAround(folder: string): string | undefined {
  return IN_CHECKOUT.exec(folder)?.[1];
}

export function layoutOf(folder: string): Layout | undefined {
  const path = folderKey(folder);
  const checkout = checkoutAround(path);
  if (checkout) return { name: checkout.slice(checkout.lastIndexOf("/") + 1).toLowerCase(), main: checkout, family: checkout };
  const [, workspaces, repository] = CONDUCTOR.exec(path) ?? [];
  if (repository) return { name: repository.toLowerCase(), family: workspaces };
  const name = BY_NAME.map((layout) => layout.exec(path)?.[1]).find(Boolean);
  if (name) return { name: name.toLowerCase() };
  const [, around, outer] = INSIDE.exec(path) ?? [];
  if (outer) return { name: outer.toLowerCase(), main: around };
  const [, family, main, beside, joint] = BESIDE.exec(path) ?? [];
  // A folder such as `my-worktrees` may mix repositories, so only `NAME.worktrees` and `NAME__worktrees` count as a family.
  return beside ? { name: beside.toLowerCase(), main, family: joint === "." || joint === "__" ? family : undefined } : undefined;
}

/** The possible main checkouts of a worktree that is named after its branch: `shop` for `shop-vat-rounding`. */
export function siblingsNamedFor(folder: string, branch: string): string[] {
  const path = folderKey(folder);
  const start = path.lastIndexOf("/") + 1;
  const [whole, last] = [slug(branch), slug(branch.slice(branch.lastIndexOf("/") + 1))];
  if (/^(?:main|master|trunk|dev|develop)$/.test(whole)) return [];
  return [...path.slice(start).matchAll(/(?<=[^-_.+@])[-_.+@]/g)].flatMap(({ index }) => {
    const suffix = slug(path.slice(start + index)).replace(/^(?:wt|worktree)-/, "");
    // One word is not enough: `shop-api` on the branch `fix/api-limits` is more often a repository of its own.
    const isNamed = suffix === whole || suffix === last || (suffix.includes("-") && `-${whole}-`.includes(`-${suffix}-`));
    return isNamed || /^(?:wt|worktree)\d*$/.test(suffix) ? path.slice(0, start + index) : [];
  });
}

function slug(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-");
}
