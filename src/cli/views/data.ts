import { plural } from "../../core/text.js";
import type { backup, restore } from "../../operations/data/backup.js";
import type { erasureList, Forgotten } from "../../operations/data/forget.js";
import type { ImportReport } from "../../operations/data/transfer.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import { cell, dim, lines, minute, yellow } from "../style.js";

const IDS_SHOWN = 8;

export function forgottenView(result: Forgotten): string {
  const { dry_run, deleted, record_ids, changed_record_ids: changed, turns_erased } = result;
  const some = (ids: string[]): string => dim(ids.slice(0, IDS_SHOWN).join(", ") + (ids.length > IDS_SHOWN ? ", …" : ""));
  return lines(
    dry_run ? `Forgetting ${result.target} would remove, for good:` : `Forgot ${result.target}:`,
    `  ${plural(record_ids.length, "record")}  ${some(record_ids)}`.trimEnd(),
    `  ${plural(deleted.sessions ?? 0, "session")} with ${plural(deleted.turns ?? 0, "turn")}`,
    turns_erased > 0 && `  text in ${plural(turns_erased, "turn")} of sessions that stay`,
    changed.length > 0 && `  words, evidence or links of ${plural(changed.length, "other record")}  ${some(changed)}`,
    dry_run
      ? "  every copy in Lerim's caches, imports, submissions and backups"
      : `  copies in ${plural(result.files_cleaned, "file")} and ${plural(result.backups_cleaned, "backup")}`,
    ...result.notes.map(yellow),
    dim("The agents' own transcripts are not changed."),
  );
}

export function erasuresView({ rows }: ResultOf<typeof erasureList>): string {
  const entries = rows.map(({ erased_at, asked_by, target, counts, erasure_id }) => {
    const removed = (["record", "session", "turn"] as const).map((what) => plural(counts[`${what}s`] ?? 0, what)).join(", ");
    return `${minute(erased_at)}  ${cell(asked_by)} had a ${cell(target)} forgotten: ${removed}  ${dim(erasure_id)}`;
  });
  return entries.length > 0 ? lines(...entries) : "Nothing has been forgotten.";
}

export function importView({ added, records_updated, forgotten, problems, ...setup }: ImportReport): string {
  const counted = [
    ...Object.entries(added).map(
      ([kind, count]) => count > 0 && plural(count, kind === "feedback" ? "feedback note" : kind.slice(0, -1)),
    ),
    records_updated > 0 && `changes to ${plural(records_updated, "record")}`,
  ].filter(Boolean);
  const named = (what: string, names: string[] = []): string | false => names.length > 0 && `${what}: ${cell(names.join(", "))}`;
  return lines(
    counted.length > 0 ? `Imported ${counted.join(", ")}.` : "Nothing in it was new.",
    named("Projects", setup.projects),
    named("Profiles", setup.profiles),
    named("Agents", setup.agents),
    forgotten > 0 && `Sessions and records that had been forgotten, and are gone: ${forgotten}.`,
    ...(setup.notes ?? []).map((note) => cell(note, 400)),
    ...problems.slice(0, IDS_SHOWN).map((problem) => yellow(cell(problem, 400))),
    problems.length > IDS_SHOWN && yellow(`${problems.length} problems in all; --json lists them.`),
  );
}

export function backupView({ path, sessions, records }: ResultOf<typeof backup>): string {
  return `Backed up ${plural(sessions, "session")} and ${plural(records, "record")} to ${path}`;
}

export function restoreView({ path, store, restored }: ResultOf<typeof restore>): string {
  if (!restored) return `Restoring would put ${path} in the place of ${store}, which would be kept among the backups.`;
  return lines(
    `Restored ${plural(restored.sessions, "session")} and ${plural(restored.records, "record")} from ${path}`,
    restored.forgetting_holds && "What you have had Lerim forget stays forgotten, even if it was there when the backup was made.",
    restored.guards_changed && "Your guards have changed: they are now those of the backup. To see them, run: lerim guard",
    dim(`What it replaced is in ${restored.previous}`),
  );
}
