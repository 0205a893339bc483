import * as z from "zod";
import { randomId } from "../../core/hash.js";
import { type Home, listProposals, type Proposal, requireProposal } from "../../improve/instructions/proposals.js";
import { refreshTarget } from "../../improve/instructions/refresh.js";
import { findTarget } from "../../improve/instructions/targets.js";
import { applyProposal, rejectProposal, revertProposal } from "../../improve/instructions/verdicts.js";
import { PROPOSAL_STATUSES } from "../../store/tables.js";
import type { Context } from "../framework/contract.js";
import { choice, limit, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { selectTargets, targetName } from "./instruction-targets.js";

export type { Proposal };

const byId = z.object({ proposal_id: z.string().min(1).describe("The proposal's id") });

export const skillRefresh = operation({
  summary: "Propose lines for a target, from well-supported records that it lacks or contradicts.",
  access: "write",
  adminOnly: true,
  personOnly: true,
  input: z.object({ target: targetName, record_limit: limit(500, 10_000).describe("How many of the latest records to weigh") }),
  async run(asked, context) {
    const target = findTarget(context.env, asked.target);
    const refreshed = await refreshTarget(await placeOf(context), target, asked.record_limit);
    return { run_id: randomId("run"), target_id: target.target_id, ...refreshed };
  },
});

export const skillTargetShow = operation({
  summary: "Show a target and its proposals.",
  access: "read",
  input: z.object({ target: targetName }),
  async run(asked, context) {
    const target = findTarget(context.env, asked.target);
    const proposals = await listProposals(await placeOf(context), { target_id: target.target_id });
    return { target, files: [target.path], proposals };
  },
});

export const skillProposalList = operation({
  summary: "List proposed changes to instruction files: those that wait, the most important first, then the others.",
  access: "read",
  input: z.object({
    target_id: targetName.optional(),
    status: choice(PROPOSAL_STATUSES).optional().describe("Only this status"),
    ...scopeInputs,
  }),
  async run({ target_id: wanted, status, ...asked }, context) {
    const target_id = wanted && findTarget(context.env, wanted).target_id;
    const targets = await selectTargets(asked, context);
    return { proposals: await listProposals(await placeOf(context), { target_id, status }, targets) };
  },
});

export const skillProposalShow = operation({
  summary: "Show a proposal's diff and its evidence.",
  access: "read",
  input: byId,
  async run({ proposal_id }, context) {
    const proposal = await requireProposal(await placeOf(context), proposal_id);
    const target = findTarget(context.env, proposal.target_id);
    return { proposal, target, files: [target.path] };
  },
});

export const skillProposalApply = operation({
  summary: "Make a proposed change, and keep a snapshot of the file as it was.",
  access: "write",
  adminOnly: true,
  personOnly: true,
  input: byId,
  run: ({ proposal_id }, context) => decide(applyProposal, proposal_id, context),
});

export const skillProposalReject = operation({
  summary: "Turn a proposal down. It is not made again.",
  access: "write",
  adminOnly: true,
  personOnly: true,
  input: byId,
  run: ({ proposal_id }, context) => decide(rejectProposal, proposal_id, context),
});

export const skillProposalRevert = operation({
  summary: "Take one applied change back out of its file, and keep later edits. It is not proposed again.",
  access: "write",
  adminOnly: true,
  personOnly: true,
  input: byId,
  run: ({ proposal_id }, context) => decide(revertProposal, proposal_id, context),
});

async function decide(
  verdict: (home: Home, id: string) => Promise<void>,
  id: string,
  context: Context,
): Promise<{ proposal: Proposal }> {
  const home = await placeOf(context);
  await verdict(home, id);
  return { proposal: await requireProposal(home, id) };
}
