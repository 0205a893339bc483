import { asObject, asText, type JsonObject, objectsIn } from "../../core/json.js";
import { parseTime } from "../../core/time.js";

/** A session's metadata in an OpenCode store, without its messages. */
export interface StoredSession {
  id: string;
  /** The database, or the session's file. */
  path: string;
  layout: "version-2" | "version-1" | "tree" | "export";
  /** Changes when the session's own messages do. */
  stamp: string;
  modifiedAt: string;
  startedAt: string | null;
  parent?: string;
  cwd?: string;
  root?: string;
  title?: string;
  revertedFrom?: string;
  /** The session came from `opencode run`, which is recognised by its denying the `question` permission. */
  headless?: boolean;
}

/** The fields of a session's JSON form. */
export function describe(
  info: JsonObject,
): Pick<StoredSession, "startedAt" | "parent" | "cwd" | "title" | "revertedFrom" | "headless"> {
  const title = asText(info.title);
  return {
    startedAt: parseTime(asObject(info.time).created),
    parent: asText(info.parentID),
    cwd: asText(info.directory ?? asObject(info.location).directory),
    title: title?.startsWith("New session - ") ? undefined : title,
    revertedFrom: asText(asObject(info.revert).messageID),
    headless: objectsIn(info.permission).some(({ permission, action }) => permission === "question" && action === "deny"),
  };
}
