import type { Warning } from "../../core/errors.js";
import { now } from "../../core/time.js";
import type { SessionRef } from "../../sources/source.js";
import { type Job, listJobs } from "../../store/queue/jobs.js";
import { listSightings } from "../../store/sessions/connections.js";
import type { Store } from "../../store/store.js";
import type { ConnectedSource } from "./connected-sources.js";

export interface Wanted {
  since?: string;
  until?: string;
  runId?: string;
  /** Include sessions that have not changed. */
  force?: boolean;
  /** Include an unchanged session if this returns true for its id. */
  alsoWanted?: (id: string) => boolean;
}

/** A session that is new or has changed since it was read. */
export interface Found {
  connected: ConnectedSource;
  ref: SessionRef;
  /** Its key in the store, if it was captured before. */
  key: number | null;
  /** It was captured before, and is wanted only because it has changed. */
  grown?: boolean;
  /** Its job, if the last attempt to read it failed. */
  unread?: Job;
}

export interface Discovery {
  found: Found[];
  unchanged: number;
  problems: Warning[];
  /** The keys of captured sessions that have left the client's store, and of those that have come back. */
  gone: number[];
  returned: number[];
}

/** Compares a client's store with what was read before. It writes nothing. */
export async function discover(
  store: Store,
  connected: ConnectedSource,
  { since, runId, force, alsoWanted }: Wanted,
): Promise<Discovery> {
  const sightings = await listSightings(store, connected.source.id);
  const keys = new Map(sightings.map(({ ref_id, session_key }) => [ref_id, session_key]));
  const known = new Map(force || runId ? [] : sightings.map(({ ref_id, fingerprint }) => [ref_id, fingerprint]));
  const open = await listJobs(store, { agents: [connected.source.id], statuses: ["pending", "failed"] });
  const due = open.filter(({ session_key, due_at }) => session_key === null && due_at <= now());
  const unread = new Map(due.map((job) => [job.run_id, job]));
  for (const id of unread.keys()) known.delete(id);
  if (alsoWanted) for (const id of known.keys()) if (alsoWanted(id)) known.delete(id);

  // A file's modification time shows that a session ended before `since`, but `until` can only be checked after parsing.
  const { refs, warnings, present } = connected.source.list(connected.roots, { since: runId ? undefined : since, known });
  const found = refs
    .filter(({ id }) => !runId || id === runId)
    .map((ref) => {
      const key = keys.get(ref.id) ?? null;
      return { connected, ref, key, grown: key !== null && known.has(ref.id), unread: unread.get(ref.id) };
    });
  const keysWhere = (gone: boolean): number[] =>
    sightings.flatMap((seen) =>
      present.has(seen.ref_id) !== gone && (seen.source_gone_at === null) === gone ? (seen.session_key ?? []) : [],
    );
  return {
    found,
    unchanged: runId ? 0 : present.size - refs.length,
    problems: warnings,
    gone: keysWhere(true),
    returned: keysWhere(false),
  };
}
