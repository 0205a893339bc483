import { existsSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import * as z from "zod";
import { resolvePath } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { now } from "../../core/time.js";
import { fileMeant, isSkill, readInstructions } from "../../improve/instructions/target-file.js";
import { findTarget, MODES, RISKS, readTargets, saveTarget, type Target, targetsIn } from "../../improve/instructions/targets.js";
import { currentProject, selectExactly } from "../../recall/selection.js";
import { removeInstructionProposals } from "../../store/records/instruction-proposals.js";
import type { Context } from "../framework/contract.js";
import { choice, flag, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

export const targetName = z.string().min(1).describe("The target's id or name");

export const skillTargetAdd = operation({
  summary: "Register an instruction file or a skill, for Lerim to propose changes to.",
  access: "host",
  input: z.object({
    path: z.string().min(1).describe("AGENTS.md, CLAUDE.md, a rules file, or a skill's folder"),
    name: z.string().trim().min(1).max(200).optional().describe("Default: its folder and file"),
    description: z.string().max(2000).optional().describe("What a skill is about, beyond what it says itself"),
    mode: choice(MODES).optional().describe("Default: review"),
    scope: scopeInputs.scope.describe("The scope to draw on. Default: the project that holds it, else your own"),
    project: scopeInputs.project,
  }),
  async run(asked, context) {
    const path = fileMeant(resolvePath(context.env, asked.path));
    readInstructions(path);
    const place = await placeOf(context);
    const target_id = `it_${digest(realpathSync(path)).slice(0, 12)}`;
    const all = readTargets(context.env);
    const known = all.find((one) => one.target_id === target_id);
    const isTaken = (name: string): boolean => all.some((one) => one.name === name && one !== known);
    if (asked.name && isTaken(asked.name))
      throw new LerimError("usage", `Another target is called ${asked.name}. Choose another --name.`);
    const usual = isSkill(path) ? basename(dirname(path)) : `${basename(dirname(path))}/${basename(path)}`;
    const named = (await selectExactly(place, asked)).focus?.scope_id;
    const target: Target = {
      target_id,
      name: asked.name ?? known?.name ?? (isTaken(usual) ? `${usual}-${target_id.slice(3, 9)}` : usual),
      description: asked.description ?? known?.description ?? null,
      path,
      scope_id: named ?? known?.scope_id ?? (await currentProject(place, dirname(path)))?.scope_id ?? null,
      update_mode: asked.mode ?? known?.update_mode ?? "review",
      max_risk: known?.max_risk ?? "low",
      created_at: known?.created_at ?? now(),
    };
    saveTarget(context.env, target_id, target);
    return { target };
  },
});

export const skillTargetList = operation({
  summary: "List the registered instruction files and skills.",
  access: "read",
  input: z.object(scopeInputs),
  run: async (asked, context) => ({
    targets: (await selectTargets(asked, context)).map((one) => ({ ...one, exists: existsSync(one.path) })),
  }),
});

export const skillTargetAutoApply = operation({
  summary: "Let refresh apply a target's proposals without review, or stop it.",
  access: "host",
  input: z
    .object({
      target: targetName,
      enable: flag("Apply without review"),
      disable: flag("Review each proposal"),
      risk: choice(RISKS).default("low").describe("The highest risk to apply"),
    })
    .refine(({ enable, disable }) => enable !== disable, "Give exactly one of --enable and --disable."),
  async run({ target: wanted, enable, risk }, { env }) {
    const target: Target = { ...findTarget(env, wanted), update_mode: enable ? "auto_apply" : "review", max_risk: risk };
    saveTarget(env, target.target_id, target);
    return { target };
  },
});

export const skillTargetRemove = operation({
  summary: "Stop proposing changes to a file. The file and its snapshots stay.",
  access: "host",
  input: z.object({ target: targetName }),
  async run(asked, { env, store }) {
    const target = findTarget(env, asked.target);
    await removeInstructionProposals(await store(), target.target_id);
    saveTarget(env, target.target_id, undefined);
    return { target };
  },
});

/** The targets that draw on the scope that was asked for; with none, all. */
export async function selectTargets(asked: { scope?: string; project?: string }, context: Context): Promise<Target[]> {
  const place = await placeOf(context);
  return targetsIn(place.store, context.env, (await selectExactly(place, asked)).scopes);
}
