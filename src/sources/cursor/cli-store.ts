import { basename, dirname, join } from "node:path";
import type { Warning } from "../../core/errors.js";
import { asObject, asText, type JsonObject, tryJson } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import type { Database } from "../../runtime/sqlite.js";
import { describeTables, objectIn, tablesOf, withDatabase } from "../database.js";
import { type FoundFile, optionalJson, statOf, unknownLayout } from "../files.js";
import type { Chat } from "./chat.js";
import { messageTurns } from "./messages.js";

/** Protobuf field numbers. The root and an archive both list messages; an archive also names the summary that replaced them. */
const FIELD = { messages: 1, summary: 4, archives: 13 };
const HASH_BYTES = 32;

/** The chat in one of the CLI's `store.db` files. */
export function listCliStore(file: FoundFile, warnings: Warning[]): Chat[] {
  return withDatabase(file.path, (database) => {
    const tables = tablesOf(database);
    if (!tables.has("meta") || !tables.has("blobs")) {
      if (tables.size > 0) warnings.push(unknownLayout("Cursor", file.path, describeTables(tables)));
      return [];
    }
    const { agentId, latestRootBlobId, name, createdAt, subagentInfo } = metaOf(database);
    const root = blob(database, latestRootBlobId);
    if (!root?.length) return [];
    if (blobIds(root, FIELD.messages).length === 0)
      warnings.push(unknownLayout("Cursor", file.path, "the root blob lists no messages"));
    const folder = dirname(file.path);
    const { cwd, updatedAtMs } = asObject(optionalJson(join(folder, "meta.json"), warnings));
    const log = statOf(`${file.path}-wal`);
    const written = Math.max(file.modified, log?.size ? log.mtimeMs : 0);
    const parent = asText(asObject(subagentInfo).parentAgentId);
    return [
      {
        id: asText(agentId) ?? basename(folder),
        store: "cli",
        path: file.path,
        stamp: String(latestRootBlobId),
        modifiedAt: parseTime(updatedAtMs) ?? new Date(written).toISOString(),
        startedAt: parseTime(createdAt),
        title: asText(name),
        folder: asText(cwd),
        folderKey: basename(dirname(folder)),
        isSubagent: Boolean(subagentInfo),
        parent,
      },
    ];
  });
}

export function cliTurns({ path }: Chat): Turn[] {
  return withDatabase(path, (database) => messageTurns(messagesOf(database)));
}

function* messagesOf(database: Database): Generator<unknown> {
  const root = blob(database, metaOf(database).latestRootBlobId);
  if (!root) return;
  // Summarised messages move from the root's list to an archive. Summaries have the user role but are not the person's words.
  const archives = blobIds(root, FIELD.archives).flatMap((id) => blob(database, id) ?? []);
  const summaries = new Set(archives.flatMap((archive) => blobIds(archive, FIELD.summary)));
  for (const id of [...archives, root].flatMap((list) => blobIds(list, FIELD.messages)))
    if (!summaries.has(id)) yield tryJson(blob(database, id)?.toString() ?? "");
}

function metaOf(database: Database): JsonObject {
  const { value } = asObject(database.prepare("SELECT CAST(value AS TEXT) value FROM meta WHERE key = '0'").get());
  return objectIn(Buffer.from(asText(value) ?? "", "hex").toString());
}

function blob(database: Database, id: unknown): Buffer | undefined {
  const { data } = asObject(database.prepare("SELECT CAST(data AS BLOB) data FROM blobs WHERE id = ?").get(asText(id) ?? ""));
  return data instanceof Uint8Array ? Buffer.from(data) : undefined;
}

/** The hashes in one field of a protobuf message, in order. Each is the id of a blob. */
function blobIds(message: Buffer, field: number): string[] {
  const ids: string[] = [];
  let position = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; position < message.length; scale *= 128) {
      const byte = message.readUInt8(position++);
      value += (byte & 127) * scale;
      if (byte < 128) break;
    }
    return value;
  };
  while (position < message.length) {
    const tag = varint();
    const wireType = tag % 8;
    if (wireType === 0) varint();
    else if (wireType === 1 || wireType === 5) position += wireType === 1 ? 8 : 4;
    else if (wireType === 2) {
      const length = varint();
      if (tag >> 3 === field && length === HASH_BYTES) ids.push(message.toString("hex", position, position + length));
      position += length;
    } else break;
  }
  return ids;
}
