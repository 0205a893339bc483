import { LerimError } from "../../core/errors.js";
import { now } from "../../core/time.js";
import { listInstructionProposals, saveInstructionProposal } from "../../store/records/instruction-proposals.js";
import { findRecord } from "../../store/records/records.js";
import type { Store } from "../../store/store.js";
import type { InstructionProposal } from "../../store/tables.js";
import { addedLine, editorOf, withSplice } from "./edits.js";
import { type Home, noProposal } from "./proposals.js";
import { withoutChange, withoutLine } from "./revert.js";
import { readSnapshot, SNAPSHOT_GONE, saveSnapshot, snapshotPath } from "./snapshots.js";
import { supportOf } from "./support.js";
import { readInstructions, writeInstructions } from "./target-file.js";
import { findTarget } from "./targets.js";

type Status = InstructionProposal["status"];

const STATUS_WORDS: Record<Status, string> = {
  pending_review: "has not been applied",
  applied: "was already applied",
  rejected: "was already rejected",
  superseded: "was already superseded",
  reverted: "was already taken back",
};

// The transaction serialises concurrent changes to a file, and rolls the status back if the file cannot be written.
export function applyProposal({ store, config, env }: Home, id: string): Promise<void> {
  return store.transaction(async (writing) => {
    const row = await moveOn(writing, id, "pending_review", "applied");
    const target = findTarget(env, row.target_id);
    const before = readInstructions(target.path);
    const record = (await findRecord(writing, row.record_id)) ?? noProposal(id);
    const edit = editorOf(before)(record);
    if (edit?.basis !== row.basis || !(await supportOf(writing, record))) {
      const remedy = `For a new one, run: lerim skill refresh ${target.target_id}`;
      throw new LerimError(
        "wrong_state",
        `The file or the record has changed since ${id} was made, so nothing was written. ${remedy}`,
      );
    }
    saveSnapshot(snapshotPath(config.dataDir, target, id), { ...edit.splice, before });
    writeInstructions(target.path, withSplice(before, edit.splice));
  });
}

export function rejectProposal({ store }: Home, id: string): Promise<void> {
  return store.transaction(async (writing) => void (await moveOn(writing, id, "pending_review", "rejected")));
}

/** Takes one applied proposal out of its file, and leaves every other edit. */
export function revertProposal({ store, config, env }: Home, id: string): Promise<void> {
  return store.transaction(async (writing) => {
    const row = await moveOn(writing, id, "applied", "reverted");
    const target = findTarget(env, row.target_id);
    const text = readInstructions(target.path);
    const change = readSnapshot(snapshotPath(config.dataDir, target, id));
    // If `forget` has deleted the snapshot, an added line can still be rebuilt from its record. Replaced words cannot.
    const line = addedLine((await findRecord(writing, row.record_id)) ?? noProposal(id), row.basis);
    const reverted = change ? withoutChange(text, change) : line === undefined ? undefined : withoutLine(text, line);
    if (reverted === undefined) {
      const cause = change || line ? `The words that ${id} wrote have been edited or removed` : SNAPSHOT_GONE;
      const former = change?.removed ? ` It said: "${change.removed}"` : "";
      throw new LerimError("wrong_state", `${cause}, so nothing was written. Edit ${target.path} by hand.${former}`);
    }
    writeInstructions(target.path, reverted);
  });
}

async function moveOn(store: Store, proposal_id: string, from: Status, to: Status): Promise<InstructionProposal> {
  const [row = noProposal(proposal_id)] = await listInstructionProposals(store, { proposal_id });
  if (row.status !== from)
    throw new LerimError("wrong_state", `${proposal_id} ${STATUS_WORDS[row.status]}. See: lerim skill proposal list`);
  await saveInstructionProposal(store, { ...row, status: to, decided_at: now() });
  return row;
}
