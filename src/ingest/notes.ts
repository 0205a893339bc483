import { basename } from "node:path";
import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { digest } from "../core/hash.js";
import { locateProject } from "../core/project.js";
import { isExcluded } from "../core/projects/exclusion.js";
import { sanitise } from "../core/redaction/sanitise.js";
import { ownerScope, type Scope } from "../core/scope.js";
import { NOTE_HOLDER, type Session, type Turn } from "../core/session.js";
import { now } from "../core/time.js";
import { addLearnt } from "../learn/learnt.js";
import { syncNoteRecords } from "../learn/notes.js";
import { isLeftOut, type Pauses, readPauses } from "../runtime/pause.js";
import { attempt } from "../sources/files.js";
import type { Note, NoteFile, NoteGroup } from "../sources/notes/note.js";
import { listProjects } from "../store/projects/projects.js";
import { findOrCreateProject } from "../store/projects/settle.js";
import { findScope, saveScope } from "../store/scopes.js";
import { listSightings, removeSighting, saveSighting } from "../store/sessions/connections.js";
import { EVERY_ROW, listSessions, markExtracted, readSession, type SessionHeader } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { profileFor } from "./capture/admit.js";
import { capture } from "./capture/capture.js";
import type { ConnectedSource } from "./capture/connected-sources.js";
import { maskedFor } from "./capture/masking.js";
import { scheduleReading } from "./read-due.js";
import type { IngestReport } from "./report.js";

interface Run {
  store: Store;
  agent: string;
  config: Config;
  env: Environment;
  pauses: Pauses;
  report: Pick<IngestReport, "learnt" | "warnings">;
}

/** One group of notes from a memory file, as the turns of the session that will store them. */
interface NoteSession {
  id: string;
  scope: Scope;
  cwd: string | null;
  turns: Turn[];
}

/** Syncs an agent's memory files into the store. A file whose size and modification time are unchanged is not opened. */
export async function ingestNotes(
  store: Store,
  { source, roots }: ConnectedSource,
  { config, env }: Pick<Run, "config" | "env">,
  report: Run["report"],
): Promise<void> {
  if (!source.notes) return;
  const run = { store, agent: source.id, config, env, pauses: readPauses(env), report };
  const agent = `${source.id} notes`;
  const files = new Map(source.notes(roots, report.warnings).map((file) => [digest(file.path), file]));
  const seen = new Map((await listSightings(store, agent)).map(({ ref_id, fingerprint }) => [ref_id, fingerprint]));
  const resumed = run.pauses.periods.filter(({ to }) => to).length;
  for (const [ref_id, file] of files) {
    const fingerprint = `${digest(...config.excluded)} ${file.size} ${file.modified} ${resumed}`;
    if (seen.get(ref_id) === fingerprint) continue;
    const groups = attempt(file.path, report.warnings, () => file.read(report.warnings));
    if (!groups) continue;
    // Notes are dated only by the file's modification time. If a pause ended since the last read, a new note may date from it.
    const paused = isPaused(file, run.pauses) || (seen.has(ref_id) && !seen.get(ref_id)?.endsWith(` ${resumed}`));
    await store.transaction(async (writing) => {
      const placed = await syncFile({ ...run, store: writing }, ref_id, { file, groups, paused });
      if (placed) await saveSighting(writing, { agent, ref_id, fingerprint, session_key: placed.key });
    });
  }
  for (const ref_id of seen.keys()) {
    if (files.has(ref_id)) continue;
    await store.transaction(async (writing) => {
      await syncFile({ ...run, store: writing }, ref_id);
      await removeSighting(writing, agent, ref_id);
    });
  }
}

/**
 * Stores a file's current notes; without `read`, the file was deleted. Undefined if its project is not known yet, so that the
 * next ingest tries again.
 */
async function syncFile(
  run: Run,
  fileId: string,
  read?: { file: NoteFile; groups: NoteGroup[]; paused: boolean },
): Promise<{ key: number | null } | undefined> {
  const idPrefix = `${NOTE_HOLDER}${fileId}`;
  const holders = await listSessions(run.store, { agent: run.agent, idPrefix, quoted: true }, EVERY_ROW);
  const left = new Map(holders.map((holder) => [holder.session_id, holder]));
  let placed: { key: number | null } | undefined = { key: holders[0]?.key ?? null };
  for (const group of read?.groups ?? []) {
    const id = group.part ? `${idPrefix}-${digest(group.part).slice(0, 8)}` : idPrefix;
    const home = await scopeOfNotes(run, group, left.get(id));
    if (home === "unknown") placed = undefined;
    if (typeof home === "string" || !read) continue;
    const turns = group.notes.filter((note) => mayKeep(run, note, group)).map((note) => turnOf(note, read.file));
    if (turns.length === 0) continue;
    const key = await storeNotes(run, { id, ...home, turns }, left.get(id), read);
    left.delete(id);
    if (placed) placed.key ??= key;
  }
  for (const holder of left.values()) {
    const scope = await findScope(run.store, holder.scope_id);
    if (scope) await storeNotes(run, { id: holder.session_id, scope, cwd: holder.cwd, turns: [] }, holder);
  }
  return placed;
}

/**
 * The scope for a group of notes. Like sessions, notes stay in the project where they were first stored. Notes for a folder that
 * is not a project, or is excluded, are left out.
 */
async function scopeOfNotes(
  { store, config, env }: Run,
  { place, notes }: NoteGroup,
  known: SessionHeader | undefined,
): Promise<Pick<NoteSession, "scope" | "cwd"> | "unknown" | "left out"> {
  if (notes.length === 0) return "left out";
  if (place === "everywhere") {
    await saveScope(store, ownerScope());
    return { scope: ownerScope(), cwd: null };
  }
  const cwd =
    "cwd" in place ? place.cwd : (known?.cwd ?? (await listProjects(store)).find(({ name }) => place.isFolder(name))?.name);
  if (!cwd) return "unknown";
  const project = locateProject({ cwd }, config, env);
  if (!project || isExcluded(cwd, project, config)) return "left out";
  return { scope: (known && (await findScope(store, known.scope_id))) ?? (await findOrCreateProject(store, project)), cwd };
}

async function storeNotes(
  { store, agent, config, report }: Run,
  { id, scope, cwd, turns }: NoteSession,
  known: SessionHeader | undefined,
  read?: { file: NoteFile; paused: boolean },
): Promise<number | null> {
  const profile = profileFor(scope, config);
  const session: Session = maskedFor(
    profile,
    sanitise({ id, cwd, startedAt: turns[0]?.at ?? known?.started_at ?? null, turns }),
    config,
  );
  const before = known && (await readSession(store, known.key));
  const source_path = read?.file.path ?? known?.source_path ?? null;
  const { key } = await capture(store, session, {
    scope_id: scope.scope_id,
    agent,
    profile,
    source_path,
    forks: false,
    unheard: read?.paused,
  });
  const holder = key === null ? undefined : await readSession(store, key);
  if (!holder || holder.content_hash === before?.content_hash) return key;
  const arrived = holder.turns.filter(({ turn, state }) => state === "live" && before?.turns[turn - 1]?.state !== "live");
  addLearnt(report.learnt, await syncNoteRecords(store, holder, arrived, scope, config));
  // Retention only expires extracted sessions, so this one is marked extracted only once its file has no notes left.
  await (turns.length > 0 ? scheduleReading(store, holder, scope, config) : markExtracted(store, holder));
  return key;
}

function turnOf({ text, topic, type }: Note, { path, modified }: NoteFile): Turn {
  const at = [new Date(modified).toISOString(), now()].sort()[0] ?? null;
  const metadata = { note: true, file: path, ...(topic && { topic }), ...(type && { note_type: type }) };
  // Without a key, the fingerprint would use the file's time, and every note would count as new whenever the file changed.
  return {
    speaker: "assistant",
    actor: "assistant",
    text: topic ? `${topic}\n\n${text}` : text,
    at,
    key: digest(path),
    metadata,
  };
}

/** False for a note that came from a disabled conversation, and for a global note that names an excluded project. */
function mayKeep({ config, pauses }: Run, { text, sessions = [] }: Note, { place }: NoteGroup): boolean {
  const names = (path: string): boolean => text.toLowerCase().includes(basename(path).toLowerCase());
  return !sessions.some((id) => isLeftOut(pauses, id)) && !(place === "everywhere" && config.excluded.some(names));
}

function isPaused({ modified }: NoteFile, { periods }: Pauses): boolean {
  const at = new Date(modified).toISOString();
  return periods.some(({ from, to }) => at >= from && (!to || at < to));
}
