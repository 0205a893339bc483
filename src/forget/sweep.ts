import { readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ownUserId } from "../core/customer.js";
import { eraserFor, isWithItsCustomer, sessionHash, type Tombstone } from "../core/forgetting/tombstone.js";
import { digest } from "../core/hash.js";
import { indexableName, sanitise } from "../core/redaction/sanitise.js";
import { QUOTED_ONLY, type Session } from "../core/session.js";
import { unlessItFails } from "../core/unless-it-fails.js";
import { predatesErasure } from "../ingest/capture/apply-tombstones.js";
import { bookmarksFolder } from "../ingest/capture/bookmarks.js";
import { withoutForgotten } from "../ingest/capture/copies.js";
import { readCopy } from "../ingest/capture/session-cache.js";
import type { Inbox, InboxFilter } from "../ingest/inbox/inbox.js";
import { inboxOf } from "../ingest/inbox/open.js";
import { writePrivate } from "../runtime/private-files.js";
import { attempt, findFiles, foldersIn, statOf } from "../sources/files.js";
import { SOURCES } from "../sources/index.js";
import { readTraceFile, readTraceText, type Trace } from "../sources/traces/read.js";
import { isNormalisedFile, normalisedText } from "../sources/traces/shapes/normalised.js";
import { customersOf, type Manifest, pathsOf, scopeIdOf, submissionsFolder } from "../sources/traces/submissions/manifest.js";
import { findTombstones, listTombstones } from "../store/forget/tombstones.js";
import { presentId } from "../store/projects/clues.js";
import { UNFINISHED_STATUSES } from "../store/queue/submissions.js";
import { EVERY_ROW, listSessions, type SessionHeader } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";

/**
 * Removes forgotten and expired text from the files in the data folder, and from the submissions that match `among` (default:
 * all). Returns the number of files changed or deleted.
 */
export async function sweepFiles(store: Store, dataDir: string, among: InboxFilter = {}): Promise<number> {
  const tombstones = [...(await listTombstones(store, "phrase")), ...(await listTombstones(store, "record"))];
  const swept: boolean[] = [];

  for (const { id } of SOURCES) {
    for (const path of filesIn(join(dataDir, "cache", id))) {
      const copy = attempt(path, [], () => readCopy(path));
      const owner =
        copy && (await listSessions(store, { agent: id, sessionId: copy.id }, EVERY_ROW)).filter(hasTranscript).at(-1);
      // Edited turns would be captured as new ones, so a cached copy is never rewritten: it is kept as it is or deleted.
      swept.push((!copy || !owner || (await withoutForgotten(store, copy, owner)) !== copy) && remove(path));
    }
  }

  for (const path of filesIn(bookmarksFolder(dataDir))) swept.push(remove(path));

  // Python Lerim writes its own copies into the same folder. Those are never touched.
  const imports = filesIn(join(dataDir, "workspace", "imports")).filter(isNormalisedFile);
  const sessions = imports.length > 0 ? await listSessions(store, {}, EVERY_ROW) : [];
  const byPath = new Map(sessions.map((session) => [tailOf(session.source_path ?? ""), session]));
  for (const path of imports) {
    const [copy] = sessionsIn(() => readTraceFile(path)) ?? [];
    const owner = byPath.get(tailOf(path));
    const kept = copy && owner && (await withoutForgotten(store, copy, owner));
    if (kept && kept !== copy) writePrivate(path, normalisedText(kept));
    swept.push(kept ? kept !== copy : remove(path));
  }

  const inbox = inboxOf(store, dataDir);
  for (const manifest of await inbox.list(among)) swept.push(await sweepSubmission(store, inbox, manifest));
  for (const path of filesIn(submissionsFolder(dataDir)).filter(isAbandoned)) swept.push(remove(path));

  // Documents are rebuilt on request, and snapshots are copies of instruction files. Both may quote anything, so are deleted
  // whole.
  for (const folder of ["documents", "snapshots"].flatMap((name) => foldersIn(join(dataDir, "workspace", name), [])))
    for (const path of filesIn(folder)) swept.push((await mayHoldForgotten(store, path, tombstones)) && remove(path));
  return swept.filter(Boolean).length;
}

/**
 * Removes forgotten text from one submission, and returns whether it changed. The payload is rewritten from its remaining turns,
 * which drops the fields that Lerim does not parse.
 */
export async function sweepSubmission(store: Store, inbox: Inbox, manifest: Manifest): Promise<boolean> {
  const [session_id, agent] = [manifest.session_id, indexableName(manifest.source_name)];
  const scope_id = await presentId(store, scopeIdOf(manifest));
  if (
    (await findTombstones(store, "scope", [scopeIdOf(manifest)])).some(({ forgotten_at }) => manifest.created_at <= forgotten_at)
  ) {
    await inbox.remove(manifest);
    return true;
  }
  const payload = await inbox.payload(manifest).catch(() => "");
  const read = sessionsIn(() => readTraceText(payload));
  const named = read?.map((session, at) => ({
    ...session,
    id: session_id ? indexableName(read.length > 1 ? `${session_id}-${at + 1}` : session_id) : session.id,
    userId: manifest.user_id ?? manifest.user_ids?.[at] ?? ownUserId(session),
  }));
  const arrival = { scope_id, agent, submittedAt: manifest.created_at };
  const kept: Session[] = [];
  for (const session of named ?? []) kept.push(...[(await withoutForgotten(store, session, arrival)) ?? []].flat());
  const hash = session_id && sessionHash({ scope_id, agent, session_id: indexableName(session_id) });
  // An unparsable payload cannot be split by customer, so it is deleted if any customer whom it names has been erased.
  const erasedSince = (named ? [manifest.user_id] : customersOf(manifest)).map((id) =>
    predatesErasure(store, id, [scope_id], [manifest.created_at]),
  );
  const isGone =
    (await Promise.all(erasedSince)).includes(true) ||
    (hash && (await findTombstones(store, "session", [hash])).some((tombstone) => !named || !isWithItsCustomer(tombstone)));
  const quotes = holdsPhrase(payload, scope_id, await listTombstones(store, "phrase"), manifest.created_at);
  const whole = !named || (named.length > 0 && named.every((session, at) => session === kept[at]));
  if (whole && !quotes && !isGone) return false;
  // A worker may have finished it since it was listed.
  const latest = (await inbox.find(inbox.nameOf(manifest))) ?? manifest;
  const last_error = latest.last_error && { ...latest.last_error, message: "The error's text was forgotten." };
  const ids = kept.map(({ id }) => id);
  const fewer = kept.length !== named?.length && {
    session_id: null,
    last_result: latest.last_result && { ...latest.last_result, session_id: ids[0], session_ids: ids, normalized_trace_path: "" },
  };
  const left = {
    ...latest,
    ...fewer,
    last_error,
    ...(!latest.user_id && { user_ids: kept.map(({ userId }) => userId ?? null) }),
  };
  // Once imported, an appended trace is deleted whole: it may repeat turns under other timestamps, which no fingerprint matches.
  const isFinishedAppend = latest.append && !UNFINISHED_STATUSES.includes(latest.status);
  await (kept.length === 0 || isFinishedAppend ? inbox.remove(manifest) : inbox.save(left, kept.map(normalisedText).join("")));
  return true;
}

export function filesIn(folder: string): string[] {
  return findFiles([folder], { wanted: () => true, warnings: [] }).map(({ path }) => path);
}

async function mayHoldForgotten(store: Store, path: string, tombstones: Tombstone[]): Promise<boolean> {
  const scope = await presentId(store, basename(dirname(path)));
  const written = statOf(path)?.mtime.toISOString() ?? "";
  const cited = new Set(
    textOf(path)
      .match(/rec_\w+/g)
      ?.map((id) => digest(id)),
  );
  if (tombstones.some(({ hash }) => cited.has(hash)) || holdsPhrase(textOf(path), scope, tombstones, null)) return true;
  const later = [...tombstones, ...(await listTombstones(store, "session"))].filter(
    ({ forgotten_at }) => forgotten_at >= written,
  );
  return later.some(({ scope_id }) => scope === "all" || scope_id === scope);
}

function holdsPhrase(escaped: string, scope: string, tombstones: Tombstone[], at: string | null): boolean {
  if (!tombstones.some(({ kind }) => kind === "phrase")) return false;
  const text = escaped
    .replace(/\\{1,8}u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\{1,8}[nrt]/g, " ");
  return eraserFor(tombstones)(text, scope, at) !== text;
}

/**
 * Whether a file is a temporary one that a killed process left mid-write. A write still in progress would be only seconds old.
 */
function isAbandoned(path: string): boolean {
  return /\.\d+$/.test(path) && !statOf(pathsOf(path).manifest_path) && Date.now() - (statOf(path)?.mtimeMs ?? 0) > 10_000;
}

function hasTranscript({ content_hash }: SessionHeader): boolean {
  return content_hash !== QUOTED_ONLY;
}

function sessionsIn(read: () => Trace): Session[] | undefined {
  return unlessItFails(() => read().sessions.map(sanitise));
}

function textOf(path: string): string {
  return attempt(path, [], () => readFileSync(path, "utf8")) ?? "";
}

/** The last two parts of a copy's path: its scope's folder and its name. The rest changes if the home is moved. */
function tailOf(path: string): string {
  return path.split(/[\\/]/).slice(-2).join("/");
}

function remove(path: string): true {
  rmSync(path, { force: true });
  return true;
}
