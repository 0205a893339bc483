import type { Config } from "../../core/config/config.js";
import { DEFAULT_PROFILE } from "../../core/config/profile.js";
import type { Environment } from "../../core/environment.js";
import { eraserFor } from "../../core/forgetting/tombstone.js";
import { type Located, locateProject } from "../../core/project.js";
import { isExcluded } from "../../core/projects/exclusion.js";
import { unscoped } from "../../core/scope.js";
import type { Session } from "../../core/session.js";
import { listTombstones } from "../../store/forget/tombstones.js";
import { findKnown } from "../../store/projects/projects.js";
import { noteProject } from "../../store/projects/settle.js";
import { enqueue, failJob, setJobStatus } from "../../store/queue/jobs.js";
import { findScope, saveScope } from "../../store/scopes.js";
import { saveSighting } from "../../store/sessions/connections.js";
import { findBroughtOver, findSessionHeader, type SessionHeader } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";
import { placeUnscoped } from "../projects/merge.js";
import { type SessionBookmarks, saveBookmarks } from "./bookmarks.js";
import { capture, type Growth } from "./capture.js";
import type { Found, Wanted } from "./discover.js";
import { maskedFor } from "./masking.js";
import { saveCopy } from "./session-cache.js";
import { asVouched, isTrusted } from "./vouching.js";

/** Whether a parsed session is to be stored, and if not, why. */
export type Verdict =
  { type: "capture"; session: Session; project: Located | undefined } | { type: "empty" | "excluded" | "outside_window" };

export function classifySession(
  session: Session | null,
  { ref }: Found,
  wanted: Wanted,
  config: Config,
  env: Environment,
): Verdict {
  if (!session?.turns.some(({ speaker }) => speaker === "user")) return { type: "empty" };
  const project = locateProject({ ...session, until: ref.modifiedAt }, config, env);
  if (isExcluded(session.cwd, project, config)) return { type: "excluded" };
  return isOutsideWindow(session, wanted) ? { type: "outside_window" } : { type: "capture", session, project };
}

export function isOutsideWindow(session: Session, wanted: Wanted): boolean {
  const times = [session.startedAt, ...session.turns.map(({ at }) => at)].filter((at) => at !== null).sort();
  const [first, last] = [times[0], session.turns.some(({ at }) => at) ? times.at(-1) : undefined];
  const outside = (wanted.since && last && last < wanted.since) || (wanted.until && first && first > wanted.until);
  return Boolean(outside) && !wanted.runId;
}

/** Stores the session and queues its extraction in one transaction. Undefined if there is nothing new to extract. */
export function storeAndQueue(
  store: Store,
  found: Found,
  verdict: Verdict & { type: "capture" },
  config: Config,
  { again, bookmarks }: { again: boolean; bookmarks?: SessionBookmarks },
): Promise<{ key: number; growth?: Growth } | undefined> {
  const { connected, ref } = found;
  const { project } = verdict;
  const profile = profileFor(project, config);
  const session = maskedFor(profile, verdict.session, config);
  const agent = connected.source.id;
  return store.transaction(async (writing) => {
    // A session stays in the project where it was first captured, whatever has become of its folder since.
    const known =
      found.key === null
        ? await findBroughtOver(writing, agent, session.id)
        : await findSessionHeader(writing, { keys: [found.key] });
    const scope_id = await scopeFor(writing, project, session.startedAt, known);
    const scope = config.settings.review.trusted.length > 0 ? await findScope(writing, scope_id) : undefined;
    const { key, extracted, withheld, growth } = await capture(
      writing,
      scope && isTrusted(agent, scope, config) ? asVouched(session) : session,
      {
        scope_id,
        agent,
        profile,
        source_path: ref.path,
        forks: true,
        writtenBy: ref.modifiedAt,
      },
    );
    await saveSighting(writing, { agent, ref_id: ref.id, fingerprint: ref.fingerprint, session_key: key });
    // Write the cached copy inside the transaction, so that a forget cannot run between the `withheld` check and the write.
    if (!withheld) saveCopy(config.dataDir, connected.source, ref, session);
    const isWhole = !withheld && session === verdict.session;
    if (bookmarks && isWhole && !(await holdsForgotten(writing, bookmarks, scope_id))) saveBookmarks(bookmarks, config);
    if (key === null && found.unread) await setJobStatus(writing, found.unread, "done");
    if (key === null || (extracted && !again && !found.unread)) return undefined;
    await enqueue(writing, { agent, run_id: ref.id, session_key: key, start_time: session.startedAt ?? ref.modifiedAt });
    return { key, growth: again ? undefined : growth };
  });
}

export function profileFor(project: { name: string } | undefined, config: Config): string {
  return config.projects.find(({ path }) => path === project?.name)?.profile ?? DEFAULT_PROFILE;
}

/** Remembers a session that is not to be stored, so that it is not read again until it changes. */
export async function markSeen(store: Store, { connected, ref, key, unread }: Found): Promise<void> {
  await saveSighting(store, { agent: connected.source.id, ref_id: ref.id, fingerprint: ref.fingerprint, session_key: key });
  if (unread) await setJobStatus(store, unread, "done");
}

/** A session that cannot be read gets a failed job, which shows in the queue and backs off like any other. */
export function recordUnreadable(store: Store, { connected, ref, key, unread }: Found, error: string): Promise<void> {
  const job = { agent: connected.source.id, run_id: ref.id, session_key: null, start_time: ref.modifiedAt };
  return store.transaction(async (writing) => {
    await saveSighting(writing, { agent: job.agent, ref_id: ref.id, fingerprint: ref.fingerprint, session_key: key });
    await enqueue(writing, job);
    await failJob(writing, { ...job, lease: null, attempts: (unread?.attempts ?? 0) + 1 }, error);
  });
}

/** Whether a bookmark contains a forgotten phrase. Parser state includes text that is in no turn, such as queued input. */
async function holdsForgotten(store: Store, { later }: SessionBookmarks, scope: string): Promise<boolean> {
  const phrases = await listTombstones(store, "phrase");
  const erase = eraserFor(phrases);
  return phrases.length > 0 && [...later.values()].some(({ texts }) => texts.some((text) => erase(text, scope) !== text));
}

async function scopeFor(
  store: Store,
  project: Located | undefined,
  at: string | null,
  stored: SessionHeader | undefined,
): Promise<string> {
  const known = project && (await findKnown(store, project, at));
  const isPlaced = stored && (stored.cwd !== null || stored.scope_id !== unscoped().scope_id);
  if (isPlaced && stored.scope_id !== known?.scope_id) return stored.scope_id;
  if (project) {
    const { scope_id } = await noteProject(store, project, known);
    if (stored && !isPlaced) await placeUnscoped(store, stored.key, scope_id);
    return scope_id;
  }
  await saveScope(store, unscoped());
  return unscoped().scope_id;
}
