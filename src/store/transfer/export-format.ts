import * as z from "zod";
import { TOMBSTONE_KINDS } from "../../core/forgetting/tombstone.js";
import { tryJson } from "../../core/json.js";
import { FEEDBACK, KINDS, ROLES, type Signal, STATUSES, VOICES } from "../../core/record.js";
import { storedApplies } from "../../core/records/applies-schema.js";
import { cleanText, indexableName } from "../../core/redaction/sanitise.js";
import { SCOPE_TYPES } from "../../core/scope.js";
import { storable } from "../../core/text.js";
import { parseTime } from "../../core/time.js";

/** Increase this only when an earlier Lerim would misread an export. */
export const EXPORT_FORMAT = 2;

const name = z.string().overwrite(storable);
const key = name.overwrite(indexableName);
// Ids are restricted because they become folder names and appear unescaped in briefs.
const id = z.string().regex(/^\w[\w-]{0,119}$/);
const words = z.string().overwrite(cleanText);
const time = z.string().transform(parseTime).pipe(z.string("is not a time"));
const count = z.int().min(0);
const json = name.refine((text) => tryJson(text) !== undefined, "is not JSON");
const maybe = <Value>(schema: z.ZodType<Value>): z.ZodDefault<z.ZodNullable<z.ZodType<Value>>> => schema.nullable().default(null);
const speaker = z.enum(["user", "assistant", "tool", "system"]);

const origin = z.enum(["local", "model", "agent", "note", "manual", "import"]);

const state = z.object({
  scope_id: id,
  kind: z.enum(KINDS),
  title: words,
  body: words,
  status: z.enum(STATUSES),
  valid_from: time,
  record_role: z.enum(ROLES).default("general"),
  role_payload: maybe(json),
  valid_until: maybe(time),
  superseded_by_record_id: maybe(id),
  decision: maybe(words),
  why: maybe(words),
  alternatives: maybe(words),
  consequences: maybe(words),
  user_intent: maybe(words),
  what_happened: maybe(words),
  outcomes: maybe(words),
  reviewed_at: maybe(time),
  anchors: maybe(json),
  applies: maybe(storedApplies),
  starts_at: maybe(time),
  ends_at: maybe(time),
  overrides: maybe(name),
  origin: origin.optional(),
});

const record = state.extend({
  type: z.literal("record"),
  session: maybe(count),
  record_id: id,
  user_id: maybe(key),
  whose: maybe(z.enum(VOICES)),
  origin,
  source_name: maybe(key),
  source_profile: name,
  source_session_id: maybe(key),
  created_at: time,
  updated_at: time,
  said_at: time,
  confidence: z.number().min(0).max(1),
  disputed: z.number().min(0).max(1).default(0),
  imported_refs: maybe(json),
  shared_by: maybe(name),
  shared_at: maybe(time),
  evidence: z.array(
    z.object({
      ...{ session: count, position: count, version_no: count, session_id: key, turn: count },
      ...{ speaker, actor: name, quote: words, at: maybe(time) },
    }),
  ),
  versions: z.array(
    z.object({
      ...{ version_id: id, version_no: count, change_kind: z.enum(["create", "update", "archive", "supersede"]) },
      ...{ change_reason: words, changed_at: time, changed_by_session_id: maybe(key), changed_by: maybe(name) },
      ...{ undoes: maybe(count), change_set: maybe(id), state },
    }),
  ),
  feedback: z.array(
    z.object({
      ...{ feedback_id: id, signal: z.enum(Object.keys(FEEDBACK) as Signal[]), note: maybe(words) },
      ...{ source_session_id: maybe(key), changed_by: maybe(name), created_at: time },
    }),
  ),
});

/** One line of an export (see docs/your-data.md). Parsing also redacts its text, since the file may come from anywhere. */
export const exportLine = z.discriminatedUnion("type", [
  z.object({ type: z.literal("lerim-export"), format: count }),
  z.object({
    type: z.literal("scope"),
    ...{ scope_id: id, scope_type: z.enum(SCOPE_TYPES), name, label: name },
    ...{ remote: maybe(name), basis: maybe(z.enum(["root", "repository", "folder"])), profile: maybe(name) },
  }),
  z.object({
    type: z.literal("tombstone"),
    ...{ kind: z.enum(TOMBSTONE_KINDS), hash: key, detail: key, scope_id: id },
    ...{ said_at: maybe(time), spared: name, forgotten_at: time },
  }),
  z.object({
    type: z.literal("session"),
    ...{ session: count, scope_id: id, agent: key, session_id: key, profile: name, title: maybe(words), cwd: maybe(name) },
    ...{ source_path: maybe(name), source_gone_at: maybe(time), forked_from: maybe(key), metadata: maybe(json) },
    ...{ started_at: maybe(time), ended_at: maybe(time), captured_at: time, content_hash: name, extracted_hash: maybe(name) },
    ...{ model_turn: count, learnt_until: maybe(time), shared_by: maybe(name), user_id: maybe(key) },
  }),
  z.object({
    type: z.literal("turn"),
    ...{ session: count, turn: count, speaker, actor: name, at: maybe(time), fingerprint: key, metadata: maybe(json) },
    ...{ state: z.enum(["live", "rewound", "missing", "inherited", "erased"]), text: words },
  }),
  z.object({
    type: z.literal("job"),
    ...{ session: count, agent: key, run_id: key, status: z.enum(["pending", "running", "done", "failed", "dead_letter"]) },
    ...{ attempts: count, error: maybe(words), start_time: time, due_at: time, updated_at: time },
  }),
  record,
  z.object({
    type: z.literal("conflict"),
    record_id: id,
    other_id: id,
    reason: words,
    created_at: time,
    settled_at: maybe(time),
  }),
  z.object({ type: z.literal("proposal"), record_id: id, scope_id: id, quote: words }),
  z.object({
    type: z.literal("erasure"),
    ...{ erasure_id: id, erased_at: time, asked_by: maybe(name), target: name, user_hash: maybe(key), counts: json },
  }),
  z.object({
    type: z.literal("submission"),
    /** Relative to the submissions folder. */
    path: z.string().regex(/^\d{4}\/\d\d\/\d\d\/[\p{L}\p{N}_][\p{L}\p{N}_-]{0,200}\.(?:jsonl?|csv|txt)$/u),
    manifest: z.record(z.string(), z.unknown()),
    payload: z.string(),
  }),
  z.object({ type: z.literal("end") }),
]);

export type ExportLine<Type extends string = string> = Extract<z.output<typeof exportLine>, { type: Type }>;
