import { existsSync } from "node:fs";
import { basename } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Config } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import type { MemoryRecord } from "../../core/record.js";
import { oneLine, shorten } from "../../core/text.js";
import { listInstructionProposals, type ProposalFilter } from "../../store/records/instruction-proposals.js";
import { findRecords, withoutKey } from "../../store/records/records.js";
import type { Store } from "../../store/store.js";
import type { InstructionProposal } from "../../store/tables.js";
import { addedLine, type Edit, editorOf, isReplacement, withSplice } from "./edits.js";
import type { Applied } from "./revert.js";
import { readSnapshot, SNAPSHOT_GONE, snapshotPath } from "./snapshots.js";
import { priorityOf, supportOf } from "./support.js";
import { readInstructions } from "./target-file.js";
import { RISKS, type Risk, readTargets, type Target } from "./targets.js";

/** What proposals need: the store for their rows, and Lerim's home folder for the list of targets and the snapshots. */
export interface Home {
  store: Store;
  config: Config;
  env: Environment;
}

export interface Proposal extends Omit<InstructionProposal, "basis"> {
  target_name: string;
  title: string;
  summary: string;
  risk_level: Risk | null;
  /** A unified diff. Empty if the file or the record has changed since, or if an applied change's snapshot is gone. */
  diff: string;
  auto_apply_eligible: boolean;
  snapshot_path: string | null;
  /** It was applied, and what it changed is still known. */
  revertible: boolean;
  record: MemoryRecord;
}

/**
 * Those that wait for review, by priority, then the others, latest first.
 * Each has its diff against the file as it is, or for one that was applied, as it was.
 */
export async function listProposals(home: Home, filter: ProposalFilter, targets = readTargets(home.env)): Promise<Proposal[]> {
  const rows = await listInstructionProposals(home.store, filter);
  const found = await findRecords(
    home.store,
    rows.map(({ record_id }) => record_id),
  );
  const records = new Map(found.map((record) => [record.record_id, withoutKey(record)]));
  const files = new Map<Target, OpenFile>();
  const proposals: Proposal[] = [];
  const priority = ({ status, record_id, basis }: InstructionProposal): number => {
    const record = records.get(record_id);
    return record && status === "pending_review" ? priorityOf(record, isReplacement(basis)) : -1;
  };
  for (const row of rows.toSorted((a, b) => priority(b) - priority(a))) {
    const [target, record] = [targets.find(({ target_id }) => target_id === row.target_id), records.get(row.record_id)];
    if (!target || !record) continue;
    const file = files.get(target) ?? openFile(target);
    files.set(target, file);
    const { basis: _basis, ...shown } = row;
    const described =
      row.status === "applied" || row.status === "reverted"
        ? describeMade(row, target, record, home)
        : await describeOpen(row, target, file, record, home.store);
    proposals.push({ ...shown, target_name: target.name, title: record.title, ...NO_CHANGE, ...described, record });
  }
  return proposals;
}

export async function requireProposal(home: Home, proposal_id: string): Promise<Proposal> {
  return (await listProposals(home, { proposal_id }))[0] ?? noProposal(proposal_id);
}

export function noProposal(id: string): never {
  throw new LerimError("not_found", `There is no proposal ${id}. See: lerim skill proposal list`);
}

const NO_CHANGE = { risk_level: null, diff: "", auto_apply_eligible: false, snapshot_path: null, revertible: false };

type Described = Pick<Proposal, "summary"> & Partial<Proposal>;
type OpenFile = { text: string; editFor: ReturnType<typeof editorOf> } | { problem: string };

function openFile({ path }: Target): OpenFile {
  try {
    const text = readInstructions(path);
    return { text, editFor: editorOf(text) };
  } catch (error) {
    if (error instanceof LerimError) return { problem: error.message };
    throw error;
  }
}

async function describeOpen(
  row: InstructionProposal,
  target: Target,
  file: OpenFile,
  record: MemoryRecord,
  store: Store,
): Promise<Described> {
  if ("problem" in file) return { summary: file.problem };
  const [edit, support, name] = [file.editFor(record), await supportOf(store, record), basename(target.path)];
  if (edit?.basis !== row.basis || !support) return { summary: "The file or the record has changed since." };
  return {
    summary: `${support} ${name} ${standingOf(edit)}`,
    risk_level: edit.risk,
    diff: diffOf(name, { ...edit.splice, before: file.text }),
    auto_apply_eligible: RISKS.indexOf(edit.risk) <= RISKS.indexOf(target.max_risk),
  };
}

function describeMade(row: InstructionProposal, target: Target, record: MemoryRecord, { config }: Home): Described {
  const { proposal_id, status, basis } = row;
  const [path, name] = [snapshotPath(config.dataDir, target, proposal_id), basename(target.path)];
  const change = readSnapshot(path);
  const diff = change ? diffOf(name, change) : "";
  if (status === "reverted") return { summary: `Taken back out of ${name}.`, diff };
  const revertible = change !== undefined || addedLine(record, basis) !== undefined;
  return {
    summary: `Written to ${name}.${revertible ? "" : ` ${SNAPSHOT_GONE}, so it can be taken back only by hand.`}`,
    diff,
    snapshot_path: existsSync(path) ? path : null,
    revertible,
  };
}

function standingOf({ splice, clash }: Edit): string {
  if (splice.removed) return "says otherwise.";
  return clash ? `keeps a sentence that may clash with it: "${shorten(oneLine(clash), 200)}"` : "lacks it.";
}

function diffOf(name: string, change: Applied): string {
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  const after = withSplice(change.before, change);
  return createTwoFilesPatch(name, name, change.before, after, undefined, undefined, options).replace(/\r\n?/g, "\n");
}
