import { LerimError } from "../../core/errors.js";
import { randomId } from "../../core/hash.js";
import { type Manifest, namesOnly, parseManifest, pathsOf, scopeIdOf } from "../../sources/traces/submissions/manifest.js";
import { redactPayload } from "../../sources/traces/submissions/redact-payload.js";
import {
  deleteSubmission,
  insertSubmission,
  listSubmissionRows,
  readPayload,
  type SubmissionFilter,
  type SubmissionRow,
  tallySubmissions,
  updateSubmission,
} from "../../store/queue/submissions.js";
import { sendTask } from "../../store/queue/tasks.js";
import type { Store } from "../../store/store.js";
import type { Inbox } from "./inbox.js";

/** The prefix of `trace_path` for a submission that is stored in the database. */
export const IN_TABLE = "submission:";

/** Submissions in the store itself, where any server or worker finds them. */
export function tableInbox(store: Store): Inbox {
  const list = async (filter: SubmissionFilter = {}): Promise<Manifest[]> =>
    (await listSubmissionRows(store, filter))
      .map(({ name, manifest }): Manifest => ({ ...JSON.parse(manifest), ...pathsOf(IN_TABLE + name) }))
      .filter((manifest) => namesOnly(manifest, filter.customers));
  const insert = (manifest: Manifest, payload: string, afterSeconds: number): Promise<boolean> =>
    store.transaction(async (writing) => {
      const [name, idempotency] = [nameOf(manifest), manifest.idempotency?.key ?? null];
      const isNew = await insertSubmission(writing, { name, idempotency, payload, ...columnsOf(manifest) });
      if (isNew && manifest.status === "submitted") await sendTask(writing, { submission: name }, afterSeconds);
      return isNew;
    }, manifest.trace_path);
  return {
    async add({ fields, day, stem, payload }, afterSeconds) {
      const manifest = { ...fields, ...pathsOf(`${IN_TABLE}${day}/${randomId(stem)}.${payload.extension}`) };
      if (await insert(manifest, payload.text, afterSeconds)) return { manifest, isNew: true };
      const [earlier] = await list({ idempotency: manifest.idempotency?.key, limit: 1 });
      if (earlier && manifest.idempotency) return { manifest: earlier, isNew: false };
      throw new LerimError("store_unavailable", "The submission met another that was being removed. Send it again.");
    },
    async restore(name, fields, payload) {
      const manifest = parseManifest(fields, IN_TABLE + name);
      if (manifest) await insert(manifest, redactPayload(payload).text, 0);
      return manifest;
    },
    find: async (name) => (name ? (await list({ name }))[0] : undefined),
    findByKey: async (idempotency) => (idempotency ? (await list({ idempotency, limit: 1 }))[0] : undefined),
    list,
    tally: (scopes) => tallySubmissions(store, scopes),
    survey: async (filter) => ({
      rows: await list(filter),
      counts: await tallySubmissions(store, filter.scopes, filter.customers),
    }),
    nameOf,
    async payload(manifest) {
      const payload = await readPayload(store, nameOf(manifest));
      if (payload === undefined) throw new LerimError("not_found", "The submission has been forgotten.");
      return payload;
    },
    async save(manifest, payload) {
      await updateSubmission(store, nameOf(manifest), { ...columnsOf(manifest), payload });
      return manifest;
    },
    remove: (manifest) => deleteSubmission(store, nameOf(manifest)),
  };
}

function nameOf({ trace_path }: Manifest): string {
  return trace_path.slice(IN_TABLE.length);
}

function columnsOf(manifest: Manifest): Pick<SubmissionRow, "scope_id" | "status" | "created_at" | "manifest"> {
  const { trace_path: _trace, manifest_path: _manifest, retry_command: _command, ...fields } = manifest;
  return {
    scope_id: scopeIdOf(manifest),
    status: fields.status,
    created_at: fields.created_at,
    manifest: JSON.stringify(fields),
  };
}
