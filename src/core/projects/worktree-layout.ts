import { folderKey } from "./folders.js";

/** What a folder's path says of it, where it follows the layout of a tool that makes a worktree for each task. */
export interface Layout {
  /** The repository's name, in lower case. */
  name: string;
  /** The folder in which the tool keeps that repository's worktrees. Absent where it keeps them by name alone, namesakes mixed. */
  family?: string;
  /** The main checkout, where the path holds it. */
  main?: string;
}

/** Claude Code makes these only at a repository's root. Other tools' folders of this shape may as well be in a home. */
const IN_CHECKOUT = /^(.+?)[\\/]\.claude[\\/]worktrees[\\/][^\\/]/;
const INSIDE = /^(.*\/([^/]+))\/\.(?:worktrees|trees|conductor)\/[^/]+$/;
/** `shop.worktrees/x` (VS Code), `shop-worktrees/x` and `shop__worktrees/x`, beside it. */
const BESIDE = /^((.*\/([^/.][^/]*?))([.-]|__?)worktrees)\/[^/]/;
const CONDUCTOR = /^(.*\/conductor\/workspaces\/([^/]+))\/[^/]/;
const BY_NAME = [
  /\/(?:\.codex|vibe-kanban)\/worktrees\/[^/]+\/([^/]+)/,
  /\/(?:\.|(?:\.[\w-]+|git|claude|codex|copilot|agent)[-_])?worktrees\/([^/]+)\/[^/]/,
];

/** The folder that holds a worktree inside it. */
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
  // `my-worktrees` may hold those of any repository, which the other spellings never do.
  return beside ? { name: beside.toLowerCase(), main, family: joint === "." || joint === "__" ? family : undefined } : undefined;
}

/** The folders of which this one may be a worktree that was named after its branch, as `shop-vat-rounding` is of `shop`. */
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
