import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import * as z from "zod";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { findRepository } from "../../core/projects/git.js";
import { type Applies, appliesJson } from "../../core/records/applies.js";
import { conditionList } from "../../core/records/applies-schema.js";
import { pathInRepository } from "../../recall/triggers/tool-use.js";

/** When a record is to be served, as a person sets it. */
export const appliesInputs = {
  always: z.boolean().optional().describe("Put it in every brief"),
  files: conditionList.optional().describe("Give it when an agent reads or edits a file that this glob names"),
  commands: conditionList.optional().describe("Give it when an agent runs a command that starts so"),
  errors: conditionList.optional().describe("Give it when a command's output holds this text"),
  by_topic: z.boolean().optional().describe("Drop its other conditions, and leave it to search and the prompt hook"),
};

/** The stored form of what was asked for, or undefined if nothing was. A list that is given replaces the record's own. */
export function appliesAsked(
  { by_topic, ...asked }: Applies & { by_topic?: boolean },
  before: Applies | null,
): string | undefined {
  const given = Object.entries(asked).filter(([, value]) => value !== undefined);
  if (given.length === 0 && !by_topic) return undefined;
  return appliesJson({ ...(by_topic ? {} : before), ...Object.fromEntries(given) });
}

/** Rewrites absolute paths, and those that start with `..` or `~`, as globs from the repository's root, where matching starts. */
export function fromRoot(files: string[] | undefined, { cwd, home }: Environment): string[] | undefined {
  const own = files && findRepository(cwd, home);
  return files?.map((glob) => {
    const path = resolve(
      cwd,
      glob.replace(/^~(?=[\\/])/, () => home),
    );
    const climbs = /^(?:\.\.|~)[\\/]/.test(glob);
    // If the checkout is /app and holds a folder named app, `/app/models` is read as a glob from the root, not an absolute path.
    const isFull = own && isAbsolute(glob) && !existsSync(join(own.worktree, own.worktree));
    const within = own && (climbs || isFull) ? pathInRepository(path, cwd, own) : undefined;
    if (within) return `/${within}`;
    if (climbs) throw new LerimError("usage", `${glob} is outside this repository. Name a file within it, from its root.`);
    return glob;
  });
}
