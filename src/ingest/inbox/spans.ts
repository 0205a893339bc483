import { digest } from "../../core/hash.js";
import { tryJson } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { cleanText, indexableName } from "../../core/redaction/sanitise.js";
import { addSeconds, now, secondsBetween } from "../../core/time.js";
import type { Call } from "../../sources/traces/messages/calls.js";
import { isSavedCall } from "../../sources/traces/shapes/saved-calls.js";
import type { Manifest, NewSubmission } from "../../sources/traces/submissions/manifest.js";
import { sendTask } from "../../store/queue/tasks.js";
import type { Store } from "../../store/store.js";
import { inboxOf } from "./open.js";

/**
 * How long to wait for more spans of a trace: `whole` once the root span has arrived (it ends last), `named` once a span names
 * the conversation, and longest before that, since the trace could otherwise be put in the wrong session.
 */
const WAIT_SECONDS = { whole: 1, named: 15, unnamed: 300 };

/** The result of adding spans to a trace. `waiting` names the submission to import, and the delay before doing so. */
export type Gathered = { type: "waiting"; name: string; seconds: number } | { type: "nothing_new" } | { type: "too_large" };

/**
 * Collects a trace's spans in one submission, found by its idempotency key. The payload of `submission` has one line for each of
 * `calls`. Duplicate spans are skipped, and a late span reopens the submission for another import.
 */
export function gatherSpans(store: Store, dataDir: string, calls: Call[], submission: NewSubmission): Promise<Gathered> {
  const key = submission.fields.idempotency?.key ?? "";
  return store.transaction(async (writing): Promise<Gathered> => {
    const inbox = inboxOf(writing, dataDir);
    const earlier = await inbox.findByKey(key);
    const held = earlier ? (await inbox.payload(earlier)).split("\n") : [];
    const known = new Set(held.map(spanIdOf));
    const fresh = submission.payload.text.split("\n").filter((line) => !known.has(spanIdOf(line)));
    // A line with no span id means that a forget rewrote the payload. More spans of that trace would restore the forgotten text.
    if (known.has(undefined) || fresh.length === 0 || !(earlier || calls.some(isInformative))) return { type: "nothing_new" };
    const text = [...held, ...fresh].join("\n");
    if (Buffer.byteLength(text) > LIMITS.submissionBytes) return { type: "too_large" };

    const session_id = earlier?.session_id ?? sessionIdOf(calls);
    const user_ids = earlier?.user_ids ?? submission.fields.user_ids;
    const has_root = earlier?.spans?.has_root || calls.some(({ parent }) => !parent);
    const has_messages = earlier?.spans?.has_messages || calls.some(hasMessages);
    const seconds = WAIT_SECONDS[!has_messages ? "unnamed" : has_root ? "whole" : session_id ? "named" : "unnamed"];
    const spans = { count: held.length + fresh.length, has_root, has_messages, due_at: addSeconds(now(), seconds) };
    if (!earlier) {
      const { manifest } = await inbox.add(
        { ...submission, fields: { ...submission.fields, session_id, spans }, payload: { text, extension: "jsonl" } },
        seconds,
      );
      return { type: "waiting", name: inbox.nameOf(manifest), seconds };
    }
    const reopened = { status: "submitted", attempt_count: 0, last_attempt_at: null, updated_at: now() } as const;
    await inbox.save({ ...earlier, ...reopened, session_id, user_ids, spans }, text);
    await sendTask(writing, { submission: inbox.nameOf(earlier) }, seconds);
    return { type: "waiting", name: inbox.nameOf(earlier), seconds };
  }, `spans ${key}`);
}

/** Saves the status of a span import, unless more spans arrived meanwhile: then the submission stays open for another import. */
export function saveUnlessGrown(store: Store, dataDir: string, manifest: Manifest): Promise<Manifest> {
  return store.transaction(async (writing) => {
    const inbox = inboxOf(writing, dataDir);
    const latest = await inbox.find(inbox.nameOf(manifest));
    if (!latest) return manifest;
    if (latest.spans?.count !== manifest.spans?.count)
      return inbox.save({ ...latest, session_id: manifest.session_id ?? latest.session_id });
    if (manifest.last_error?.type !== "not_found" || manifest.spans?.has_messages) return inbox.save(manifest);
    // The spans carried only ids, and no messages ever arrived, so there is nothing to import.
    await inbox.remove(manifest);
    return manifest;
  }, `spans ${manifest.idempotency?.key}`);
}

/** Whether the submission is still waiting for more spans. One second is allowed for clock skew between machines. */
export function awaitsSpans({ spans }: Manifest): boolean {
  return spans !== undefined && secondsBetween(now(), spans.due_at) > 1;
}

export function hasMessages({ input, output }: Call): boolean {
  return [...input, ...output].some(({ speaker }) => speaker === "user" || speaker === "assistant");
}

function isInformative(call: Call): boolean {
  return hasMessages(call) || call.conversation !== undefined || call.user !== undefined;
}

/** The conversation's id, or its hash if redaction would change it: all masked e-mail addresses would become the same id. */
function sessionIdOf(calls: Call[]): string | null {
  const id = calls.find(({ conversation }) => conversation)?.conversation;
  if (id === undefined) return null;
  return cleanText(id) === id ? indexableName(id) : `conversation_${digest(id)}`;
}

function spanIdOf(line: string): unknown {
  const value = tryJson(line);
  return isSavedCall(value) ? value.id : undefined;
}
