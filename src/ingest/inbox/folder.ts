import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { LerimError, messageOf, type Warning } from "../../core/errors.js";
import { phrasePrefilter } from "../../core/forgetting/phrases.js";
import { asObject } from "../../core/json.js";
import { unlessItFails } from "../../core/unless-it-fails.js";
import { placeNew, writePrivate } from "../../runtime/private-files.js";
import { attempt, readText } from "../../sources/files.js";
import {
  listSubmissions,
  type Manifest,
  namesOnly,
  parseManifest,
  pathsOf,
  readManifest,
  scopeIdOf,
  submissionsFolder,
} from "../../sources/traces/submissions/manifest.js";
import { redactPayload } from "../../sources/traces/submissions/redact-payload.js";
import { type Touched, UNFINISHED_STATUSES } from "../../store/queue/submissions.js";
import type { Inbox, InboxFilter } from "./inbox.js";

/** Each payload is a file with its manifest beside it, as in Python Lerim, so that saving one needs no database. */
export function folderInbox(dataDir: string): Inbox {
  const folder = submissionsFolder(dataDir);
  const nameOf = ({ trace_path }: Manifest): string => relative(folder, trace_path).replaceAll("\\", "/");
  const find = (name: string): Manifest | undefined =>
    existsSync(join(folder, name)) ? attempt(name, [], () => readManifest(join(folder, name))) : undefined;
  const keyFile = (key: string): string => join(folder, "keys", `${key}.key`);
  /** A removed submission's file name may have been reused, so check the key in the manifest too. */
  const findByKey = (key: string): Manifest | undefined => {
    const named = existsSync(keyFile(key)) ? find(readFileSync(keyFile(key), "utf8")) : undefined;
    return named?.idempotency?.key === key ? named : undefined;
  };
  const list = ({ scopes, customers }: InboxFilter, warnings: Warning[]): Manifest[] =>
    listSubmissions(dataDir, warnings).filter((one) => (scopes?.includes(scopeIdOf(one)) ?? true) && namesOnly(one, customers));
  const narrow = (all: Manifest[], { status, ending = "", touched, limit, offset = 0 }: InboxFilter): Manifest[] =>
    (touched ? all.filter(mayHold(touched)) : all)
      .filter((manifest) => (!status || manifest.status === status) && nameOf(manifest).endsWith(ending))
      .slice(offset)
      .slice(0, limit);
  const remove = (manifest: Manifest): void => {
    for (const path of [manifest.trace_path, manifest.manifest_path]) rmSync(path, { force: true });
  };
  /** Claims the idempotency key. Returns the submission that owns it: this one, or an earlier one with the same key. */
  const claimKey = (manifest: Manifest): Manifest => {
    const key = manifest.idempotency?.key;
    if (!key || createAtomically(keyFile(key), nameOf(manifest))) return manifest;
    const earlier = findByKey(key);
    if (!earlier) writePrivate(keyFile(key), nameOf(manifest));
    return earlier ?? manifest;
  };
  return {
    async add({ fields, day, stem, payload }) {
      const path = reserveFile(join(folder, day), stem, payload.extension);
      writePrivate(path, payload.text);
      const own = saveManifest({ ...fields, ...pathsOf(path) });
      const manifest = claimKey(own);
      const isNew = manifest.trace_path === own.trace_path;
      if (!isNew) remove(own);
      return { manifest, isNew };
    },
    async restore(name, fields, payload) {
      const manifest = parseManifest(fields, join(folder, name));
      if (!manifest) return undefined;
      // Readers find a submission by its payload file, so write that after the manifest.
      claimKey(saveManifest(manifest));
      writePrivate(manifest.trace_path, redactPayload(payload).text);
      return manifest;
    },
    find: async (name) => find(name),
    findByKey: async (key) => findByKey(key),
    list: async (filter = {}, warnings = []) => narrow(list(filter, warnings), filter),
    tally: async (scopes) => tally(list({ scopes }, [])),
    async survey(filter, warnings) {
      const all = list(filter, warnings);
      return { rows: narrow(all, filter), counts: tally(all) };
    },
    nameOf,
    async payload({ trace_path }) {
      try {
        return readText(trace_path);
      } catch (cause) {
        throw new LerimError("source_unreadable", `${trace_path} cannot be read (${messageOf(cause)}). Submit it again.`, {
          cause,
        });
      }
    },
    async save(manifest, payload) {
      if (payload !== undefined) writePrivate(manifest.trace_path, payload);
      return saveManifest(manifest);
    },
    remove: async (manifest) => remove(manifest),
  };
}

function mayHold({ sessions, scopes = [], phrases = [] }: Touched): (manifest: Manifest) => boolean {
  const [ids, hint] = [new Set<unknown>(sessions.map(({ session_id }) => session_id)), phrasePrefilter(phrases)];
  return (manifest) => {
    const own = manifest.last_result?.session_ids;
    if (UNFINISHED_STATUSES.includes(manifest.status) || !Array.isArray(own)) return true;
    if (own.some((id) => ids.has(id)) || scopes.includes(scopeIdOf(manifest))) return true;
    const payload = phrases.length > 0 ? unlessItFails(() => readText(manifest.trace_path)) : "";
    return payload === undefined || hint(payload) || payload.includes("\\u");
  };
}

function tally(manifests: Manifest[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { status } of manifests) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

function saveManifest(manifest: Manifest): Manifest {
  const sorted = Object.entries(manifest).sort(([a], [b]) => (a < b ? -1 : 1));
  writePrivate(manifest.manifest_path, `${JSON.stringify(Object.fromEntries(sorted), null, 2)}\n`);
  return manifest;
}

/** Creates an empty file under a name that no other submission has, even one of the same second in another process. */
function reserveFile(folder: string, name: string, extension: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let copy = 1; ; copy++) {
    const path = join(folder, `${name}${copy > 1 ? `-${copy}` : ""}.${extension}`);
    if (createIfAbsent(() => closeSync(openSync(path, "wx", 0o600)))) return path;
  }
}

/** Creates the file atomically, with its text. False if it exists already. */
function createAtomically(path: string, text: string): boolean {
  const draft = join(dirname(path), `draft.${process.pid}`);
  writePrivate(draft, text);
  try {
    return placeNew(draft, path);
  } finally {
    rmSync(draft);
  }
}

function createIfAbsent(create: () => void): boolean {
  try {
    create();
    return true;
  } catch (error) {
    if (asObject(error).code === "EEXIST") return false;
    throw error;
  }
}
