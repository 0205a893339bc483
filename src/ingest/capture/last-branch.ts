import type { Session } from "../../core/session.js";

const SWITCHES = /(?:^\S+|&&|;) +git (?:switch(?: -[cC])?|checkout -[bB]) +([\w][\w./-]*)(?=\s|$)/g;

/**
 * The branch that a session ended on: the one its client recorded, else the last that a git command switched to, else its first.
 */
export function lastBranch({ git, turns }: Session): string | undefined {
  if (git?.lastBranch) return git.lastBranch;
  const calls = turns.filter(({ speaker, metadata, text }) => speaker === "tool" && !metadata?.failed && text.includes("git "));
  return calls.flatMap(({ text }) => [...text.matchAll(SWITCHES)]).at(-1)?.[1] ?? git?.branch;
}
