import type { Store } from "../store.js";
import type { InstructionProposal } from "../tables.js";

export type ProposalFilter = Partial<Pick<InstructionProposal, "proposal_id" | "target_id" | "status">>;

/** Latest first. */
export function listInstructionProposals({ db }: Store, filter: ProposalFilter): Promise<InstructionProposal[]> {
  const all = db.selectFrom("instruction_proposals").selectAll();
  return all
    .where((eb) => eb.and(filter))
    .orderBy("created_at", "desc")
    .orderBy("proposal_id")
    .execute();
}

export async function saveInstructionProposal({ db }: Store, proposal: InstructionProposal): Promise<void> {
  await db
    .insertInto("instruction_proposals")
    .values(proposal)
    .onConflict((known) => known.column("proposal_id").doUpdateSet(proposal))
    .execute();
}

export async function removeInstructionProposals({ db }: Store, targetId: string): Promise<void> {
  await db.deleteFrom("instruction_proposals").where("target_id", "=", targetId).execute();
}
