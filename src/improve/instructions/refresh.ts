import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import { DURABLE_KINDS } from "../../core/record.js";
import { now } from "../../core/time.js";
import { listInstructionProposals, saveInstructionProposal } from "../../store/records/instruction-proposals.js";
import { listRecords } from "../../store/records/records.js";
import type { Store } from "../../store/store.js";
import type { InstructionProposal } from "../../store/tables.js";
import { type Edit, editorOf, isReplacement, isSameLine, onSubjectOf } from "./edits.js";
import { type Home, listProposals, type Proposal, requireProposal } from "./proposals.js";
import { priorityOf, supportOf } from "./support.js";
import { isSkill, readInstructions } from "./target-file.js";
import { scopeOfTarget, type Target } from "./targets.js";
import { applyProposal } from "./verdicts.js";

const MOST_PENDING = 10;

export interface Refreshed {
  records_scanned: number;
  signals_created: number;
  records_unconfirmed: number;
  /** Those that wait for review. */
  proposals: Proposal[];
  applied: Proposal[];
}

/** Compares the scope's latest records with the file and stores proposals. Under auto-apply, applies those within the risk limit. */
export async function refreshTarget(home: Home, target: Target, recordLimit: number): Promise<Refreshed> {
  const { store } = home;
  const { target_id, update_mode } = target;
  if (update_mode === "paused")
    throw new LerimError(
      "wrong_state",
      `${target.name} is paused. To resume: lerim skill target auto-apply ${target_id} --disable`,
    );
  const text = readInstructions(target.path);
  const filter = { scopes: [await scopeOfTarget(store, target)], kinds: DURABLE_KINDS };
  const records = await listRecords(store, filter, { limit: recordLimit, order: "said_at" });
  const relevant = isSkill(target.path) ? records.filter(onSubjectOf(text, target.description ?? "")) : records;
  const edits = relevant.map(editorOf(text)).filter((edit) => edit !== undefined);
  const supported: Edit[] = [];
  const priority = ({ record, basis }: Edit): number => priorityOf(record, isReplacement(basis));
  for (const edit of edits.sort((a, b) => priority(b) - priority(a)))
    if (await supportOf(store, edit.record)) supported.push(edit);
  await store.transaction((writing) => propose(writing, target_id, supported));

  const waiting = (): Promise<Proposal[]> => listProposals(home, { target_id, status: "pending_review" });
  const applied: Proposal[] = [];
  for (const { proposal_id } of update_mode === "auto_apply" ? await waiting() : []) {
    // Check it against the file again: a proposal applied earlier in this loop may already say the same, or the opposite.
    const { auto_apply_eligible, risk_level } = await requireProposal(home, proposal_id);
    if (!auto_apply_eligible) continue;
    await applyProposal(home, proposal_id);
    applied.push({ ...(await requireProposal(home, proposal_id)), risk_level });
  }
  const counts = { signals_created: supported.length, records_unconfirmed: edits.length - supported.length };
  return { records_scanned: records.length, ...counts, proposals: await waiting(), applied };
}

/** A line that was rejected or taken back is not proposed again; nor is one that was applied, since a person must have removed it. */
async function propose(store: Store, target_id: string, edits: Edit[]): Promise<void> {
  const known = await listInstructionProposals(store, { target_id });
  const waiting = known.filter(({ status }) => status === "pending_review");
  const decided = known.filter(({ status }) => status !== "pending_review" && status !== "superseded");
  const isOf = (row: InstructionProposal, edit: Edit): boolean =>
    row.record_id === edit.record.record_id && row.basis === edit.basis;
  const isOpen = ({ record, basis }: Edit): boolean =>
    !decided.some((row) => row.record_id === record.record_id && isSameLine(row.basis, basis));
  const wanted = edits.filter(isOpen).slice(0, MOST_PENDING);
  for (const row of waiting.filter((one) => !wanted.some((edit) => isOf(one, edit))))
    await saveInstructionProposal(store, { ...row, status: "superseded", decided_at: now() });
  for (const { record, basis } of wanted.filter((edit) => !waiting.some((row) => isOf(row, edit)))) {
    const proposal = { proposal_id: randomId("ip"), target_id, record_id: record.record_id, basis };
    await saveInstructionProposal(store, { ...proposal, status: "pending_review", created_at: now(), decided_at: null });
  }
}
