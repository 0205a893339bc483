import type { Warning } from "../../core/errors.js";
import { asArray, asObject, asText, type JsonObject, objectsIn, tryJson } from "../../core/json.js";
import type { Turn } from "../../core/session.js";
import { parseTime } from "../../core/time.js";
import type { Database } from "../../runtime/sqlite.js";
import { describeTables, objectIn, rows, tablesOf, withDatabase } from "../database.js";
import { type FoundFile, unknownLayout } from "../files.js";
import { bubbleTurns } from "./bubbles.js";
import type { Chat } from "./chat.js";
import { item, windowFolder } from "./workspace.js";

const FIELDS = [
  "name",
  "createdAt",
  "lastUpdatedAt",
  "status",
  "createdOnBranch",
  "workspaceIdentifier",
  "subagentComposerIds",
  "subagentInfo",
  "generatingBubbleIds",
  "fullConversationHeadersOnly[#-1]",
  "conversation[0].type",
];
// The fields are extracted in SQL, so that listing does not load conversations or the encryption keys stored beside them.
const COMPOSERS = `
  SELECT substr(key, 14) id, octet_length(value) size, CASE WHEN json_valid(CAST(value AS TEXT))
    THEN json_extract(CAST(value AS TEXT), ${FIELDS.map((field) => `'$.${field}'`).join()}) END fields
  FROM cursorDiskKV WHERE key >= 'composerData:' AND key < 'composerData;'`;
// A change stamp for a chat's messages. A rewritten row gets a new rowid, which can be read from the index alone.
const ACTIVITY = `
  SELECT count(*) || ':' || ifnull(max(rowid), 0) || ':' ||
    ifnull((SELECT octet_length(value) FROM cursorDiskKV WHERE key = ?1 || ':' || ?2), 0) stamp
  FROM cursorDiskKV WHERE key >= ?1 || ':' AND key < ?1 || ';'`;
const KEYS_WITHOUT_CHATS = /^(?:agentKv|checkpointId|messageRequestContext|codeBlock\w*|inlineDiff\w*|composer\.\w+|ofsContent)$/;

/** The composers of the editor's global database that have messages. */
export function listComposers(file: FoundFile, warnings: Warning[]): Chat[] {
  return withDatabase(file.path, (database) => {
    const tables = tablesOf(database);
    if (!tables.has("cursorDiskKV")) {
      const isBeforeComposers = tables.size === 1 && tables.has("ItemTable");
      if (tables.size > 0 && !isBeforeComposers) warnings.push(unknownLayout("Cursor", file.path, describeTables(tables)));
      return [];
    }
    const headers = headersOf(database, tables);
    const activity = database.prepare(ACTIVITY);
    const composers = [...rows(database, COMPOSERS)];
    let hasFinishedChats = false;
    const chats = composers.flatMap(({ id: key, size, fields }): Chat[] => {
      const id = String(key);
      const values = asArray(tryJson(asText(fields) ?? ""));
      const [name, created, updated, status, branch, workspace, children, subagent, generating, last, inline] = values;
      hasFinishedChats ||= status === "completed" && Boolean(name);
      if (!last && !inline) return [];
      const header = headers.get(id) ?? {};
      const { id: folderKey, uri } = asObject(workspace ?? header.workspaceIdentifier);
      const parent = asText(asObject(subagent).parentComposerId);
      const bubbles = asObject(activity.get(`bubbleId:${id}`, asText(asObject(last).bubbleId) ?? "")).stamp;
      return [
        {
          id,
          store: "composer",
          path: file.path,
          stamp: JSON.stringify([size, updated, status, generating, bubbles]),
          modifiedAt: parseTime(updated) ?? parseTime(created) ?? new Date(file.modified).toISOString(),
          startedAt: parseTime(created),
          title: asText(name),
          branch: asText(branch),
          folder: windowFolder(uri),
          folderKey: asText(folderKey ?? header.workspaceId),
          isSubagent: Boolean(header.isSubagent || parent),
          parent,
          children: asArray(children).flatMap((child) => asText(child) ?? []),
        },
      ];
    });
    const unexpectedKeys =
      chats.length > 0 ? [] : [...unknownKeys(database), ...(hasFinishedChats ? ["composerData with no messages"] : [])];
    if (unexpectedKeys.length > 0) warnings.push(unknownLayout("Cursor", file.path, `keys: ${unexpectedKeys.join(", ")}`));
    return chats;
  });
}

export function composerTurns({ id, path }: Chat): Turn[] {
  return withDatabase(path, (database) => bubbleTurns(bubblesOf(database, id)));
}

/** A composer's messages ("bubbles") in the order of its header list. A row that is not in the list is no longer in the chat. */
function* bubblesOf(database: Database, id: string): Generator<JsonObject> {
  const select = database.prepare("SELECT CAST(value AS TEXT) value FROM cursorDiskKV WHERE key = ?");
  const row = (key: string) => objectIn(asObject(select.get(key)).value);
  const composer = row(`composerData:${id}`);
  const headers = objectsIn(composer.fullConversationHeadersOnly);
  const streaming = asArray(composer.generatingBubbleIds);
  if (headers.length === 0) yield* objectsIn(composer.conversation);
  for (const { bubbleId, type } of headers) {
    if (typeof bubbleId !== "string" || streaming.includes(bubbleId)) continue;
    yield { type, ...asObject(asObject(composer.conversationMap)[bubbleId]), ...row(`bubbleId:${id}:${bubbleId}`) };
  }
}

function headersOf(database: Database, tables: Set<string>): Map<unknown, JsonObject> {
  const listed = tables.has("ItemTable") ? objectsIn(item(database, "composer.composerHeaders").allComposers) : [];
  const headers = new Map(listed.map((header) => [header.composerId, header]));
  if (!tables.has("composerHeaders")) return headers;
  for (const { composerId, workspaceId, isSubagent, value } of rows(database, "SELECT * FROM composerHeaders")) {
    headers.set(composerId, { ...headers.get(composerId), ...objectIn(value), workspaceId, isSubagent });
  }
  return headers;
}

/** The unrecognised key prefixes in a database where no chat was found. Messages that no composer lists are reported too. */
function unknownKeys(database: Database): string[] {
  const next = database.prepare("SELECT min(key) key FROM cursorDiskKV WHERE key > ?");
  const kinds: string[] = [];
  for (let from = ""; kinds.length < 20; ) {
    const key = asText(asObject(next.get(from)).key);
    if (!key) break;
    const [kind = key] = key.split(":");
    kinds.push(kind);
    from = kind === key ? key : `${kind};`;
  }
  return kinds.filter((kind) => kind !== "composerData" && !KEYS_WITHOUT_CHATS.test(kind)).map((kind) => kind.slice(0, 40));
}
