import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Environment, lerimHome } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { tryJson } from "../../core/json.js";
import { ownerScope } from "../../core/scope.js";
import { writePrivate } from "../../runtime/private-files.js";
import { presentId } from "../../store/projects/clues.js";
import { listInstructionProposals } from "../../store/records/instruction-proposals.js";
import type { Store } from "../../store/store.js";

export const MODES = ["review", "auto_apply", "paused"] as const;
export const RISKS = ["low", "medium", "high"] as const;
export type Risk = (typeof RISKS)[number];

const targetSchema = z.object({
  target_id: z.string(),
  name: z.string(),
  description: z.string().nullable(),
  path: z.string(),
  /** The scope whose records it draws on; null for `user:me`. */
  scope_id: z.string().nullable(),
  update_mode: z.enum(MODES),
  /** The highest risk that auto-apply accepts without review. */
  max_risk: z.enum(RISKS),
  created_at: z.string(),
});

/** An instruction file that Lerim may propose changes to. Kept in the home and not the store, since paths are local. */
export type Target = z.output<typeof targetSchema>;

export function readTargets(env: Environment): Target[] {
  const path = targetsPath(env);
  const { data } = z.array(targetSchema).safeParse(existsSync(path) ? tryJson(readFileSync(path, "utf8")) : []);
  if (data) return data;
  throw new LerimError(
    "config_invalid",
    `${path} is damaged. Move it aside, then add the files again: lerim skill target add PATH`,
  );
}

export function findTarget(env: Environment, wanted: string): Target {
  const found = readTargets(env).find(({ target_id, name }) => target_id === wanted || name === wanted);
  if (found) return found;
  throw new LerimError("not_found", `There is no target "${wanted}". See: lerim skill target list`);
}

/** The id of the scope whose records a target uses, following any project merge since it was registered. */
export async function scopeOfTarget(store: Store, { scope_id }: Target): Promise<string> {
  return scope_id ? presentId(store, scope_id) : ownerScope().scope_id;
}

export async function targetsIn(store: Store, env: Environment, scopes: string[] | undefined): Promise<Target[]> {
  const found: Target[] = [];
  for (const target of readTargets(env)) if (!scopes || scopes.includes(await scopeOfTarget(store, target))) found.push(target);
  return found;
}

/** How many proposals for these scopes' targets wait for review. */
export async function countWaiting(store: Store, env: Environment, scopes: string[] | undefined): Promise<number> {
  const waiting = await listInstructionProposals(store, { status: "pending_review" });
  const targets = waiting.length > 0 ? await targetsIn(store, env, scopes) : [];
  return waiting.filter((row) => targets.some(({ target_id }) => target_id === row.target_id)).length;
}

/** Saves the target under this id, or removes it if `target` is undefined. */
export function saveTarget(env: Environment, id: string, target: Target | undefined): void {
  const all = [...readTargets(env).filter(({ target_id }) => target_id !== id), ...(target ? [target] : [])];
  writePrivate(
    targetsPath(env),
    `${JSON.stringify(
      all.sort((a, b) => a.name.localeCompare(b.name)),
      null,
      2,
    )}\n`,
  );
}

function targetsPath(env: Environment): string {
  return join(lerimHome(env), "instruction-targets.json");
}
