import type { Config } from "../core/config/config.js";
import { findProfile } from "../core/config/find-profile.js";
import { LerimError } from "../core/errors.js";
import { sessionHash } from "../core/forgetting/tombstone.js";
import { digest } from "../core/hash.js";
import { underProfile } from "../core/redaction/personal.js";
import { unlessItFails } from "../core/unless-it-fails.js";
import { purge } from "../forget/purge.js";
import { mayHaveErased } from "../forget/retention.js";
import { sweepSubmission } from "../forget/sweep.js";
import { inboxOf } from "../ingest/inbox/open.js";
import { findTombstones, latestTombstone, listTombstones, markAllPending, saveTombstones } from "../store/forget/tombstones.js";
import { findScope } from "../store/scopes.js";
import type { Store } from "../store/store.js";
import { EXPORT_FORMAT, type ExportLine, exportLine } from "../store/transfer/export-format.js";
import {
  type ImportedTurns,
  importErasure,
  importJob,
  importLink,
  importRecord,
  importScope,
  importSession,
} from "../store/transfer/import-rows.js";

/** An unvalidated line of an export. `place` names it in error messages, as in "Line 12". */
export interface Entry {
  value: unknown;
  place: string;
}

export interface Imported {
  /** What was new, by kind. */
  added: Record<"scopes" | "sessions" | "turns" | "jobs" | "records" | "versions" | "feedback" | "submissions", number>;
  records_updated: number;
  /** Sessions and records that were skipped or removed because of a tombstone in this store or in the export. */
  forgotten: number;
  /** What was skipped, and why. */
  problems: string[];
}

interface Run extends Imported {
  store: Store;
  config: Config;
  landings: Map<number, ImportedTurns>;
  forgottenSessions: Set<number>;
  open?: { header: ExportLine<"session">; turns: ExportLine<"turn">[] };
}

/** Adds what the store lacks, in one transaction. A line that cannot be used is reported, and the rest go on. */
export function importLines(store: Store, config: Config, entries: Iterable<Entry> | AsyncIterable<Entry>): Promise<Imported> {
  return store.transaction(async (writing) => {
    const added = { scopes: 0, sessions: 0, turns: 0, jobs: 0, records: 0, versions: 0, feedback: 0, submissions: 0 };
    const report: Imported = { added, records_updated: 0, forgotten: 0, problems: [] };
    const run: Run = { ...report, store: writing, config, landings: new Map(), forgottenSessions: new Set() };
    const before = await latestTombstone(writing);
    for await (const { value, place } of entries) {
      const { data, error } = exportLine.safeParse(value);
      const fault = data
        ? await importLine(run, data)
        : error.issues.slice(0, 1).map(({ path, message }) => `${path.join(".")}: ${message}`);
      if (fault) run.problems.push(`${place} was skipped (${fault}).`);
    }
    await closeSession(run);

    const latest = await latestTombstone(writing);
    if (latest > before || (latest > 0 && added.turns + added.versions + added.feedback > 0)) {
      const { purged } = await purge(writing, { tombstones: await listTombstones(writing) });
      run.forgotten += purged.record_ids.length + (purged.deleted.sessions ?? 0);
      await markAllPending(writing);
    }
    return { ...report, records_updated: run.records_updated, forgotten: run.forgotten };
  });
}

/** Imports one line. Returns the reason if it was skipped. */
async function importLine(run: Run, line: ExportLine): Promise<string | undefined> {
  const { store, added } = run;
  if (line.type !== "turn") await closeSession(run);
  if ("scope_id" in line && line.type !== "scope" && line.type !== "tombstone" && !(await findScope(store, line.scope_id)))
    return `its scope ${line.scope_id} is not in the file`;
  switch (line.type) {
    case "lerim-export":
      if (line.format <= EXPORT_FORMAT) return undefined;
      throw new LerimError(
        "input_invalid",
        `The export has format ${line.format}, from a newer Lerim. Upgrade Lerim to import it.`,
      );
    case "scope":
      added.scopes += Number(await importScope(store, line));
      return undefined;
    case "tombstone": {
      const { type: _type, ...tombstone } = line;
      return void (await saveTombstones(store, [tombstone]));
    }
    case "session":
      run.open = { header: line, turns: [] };
      return undefined;
    case "turn":
      return line.session === run.open?.header.session ? void run.open.turns.push(line) : "its session does not come before it";
    case "job": {
      const landing = run.landings.get(line.session);
      if (landing) added.jobs += Number(await importJob(store, line, landing.key));
      return undefined;
    }
    case "record":
      return importRecordLine(run, line);
    case "erasure":
      return void (await importErasure(store, line));
    case "submission":
      return importSubmissionLine(run, line);
    case "conflict":
    case "proposal":
      return void (await importLink(store, line));
    case "end":
      return undefined;
  }
}

/** Stores the session whose turn lines have been collected, unless it was forgotten. */
async function closeSession(run: Run): Promise<void> {
  if (!run.open) return;
  const { header, turns } = run.open;
  run.open = undefined;
  if ((await findTombstones(run.store, "session", [sessionHash(header)])).length > 0) {
    run.forgottenSessions.add(header.session);
    run.forgotten += 1;
    return;
  }
  const landing = await importSession(run.store, header, turns);
  run.landings.set(header.session, landing);
  run.added.sessions += Number(landing.isNew);
  run.added.turns += landing.added;
}

async function importRecordLine(run: Run, line: ExportLine<"record">): Promise<string | undefined> {
  const { store, forgottenSessions } = run;
  const sources = [line.session, ...line.evidence.map(({ session }) => session)];
  // Skip a record that cites a forgotten session, whose words it may contain. If it had other evidence, the store still has it.
  if (
    sources.some((number) => forgottenSessions.has(number ?? 0)) ||
    (await findTombstones(store, "record", [digest(line.record_id)])).length > 0
  ) {
    run.forgotten += 1;
    return undefined;
  }
  if (line.evidence.some(({ session }) => !run.landings.has(session))) return "a session that it quotes is not in the file";
  const repeats = (numbers: number[]): boolean => new Set(numbers).size < numbers.length;
  if (repeats(line.evidence.map(({ position }) => position)) || repeats(line.versions.map(({ version_no }) => version_no)))
    return "two of its quotes or versions have one number";
  const { outcome, versions, feedback } = await importRecord(store, line, run.landings);
  run.added.records += Number(outcome === "new");
  run.records_updated += Number(outcome === "updated");
  run.added.versions += versions;
  run.added.feedback += feedback;
  return outcome === "diverged" ? `${line.record_id} has been changed both here and there, and stays as it is here` : undefined;
}

async function importSubmissionLine({ store, config, added }: Run, line: ExportLine<"submission">): Promise<string | undefined> {
  const inbox = inboxOf(store, config.dataDir);
  if (await inbox.find(line.path)) return undefined;
  const profile = unlessItFails(() => findProfile(String(line.manifest.source_profile), config)) ?? {};
  const manifest = await underProfile(profile, () => inbox.restore(line.path, line.manifest, line.payload));
  if (!manifest) return "its manifest is damaged";
  if (await mayHaveErased(store, config)) await sweepSubmission(store, inbox, manifest);
  added.submissions += Number((await inbox.find(line.path)) !== undefined);
  return undefined;
}
