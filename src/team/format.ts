import * as z from "zod";
import { LEVELS } from "../core/grant.js";
import { KINDS, ROLES, STATUSES } from "../core/record.js";
import { storedApplies } from "../core/records/applies-schema.js";
import { cleanText } from "../core/redaction/sanitise.js";
import { parseTime } from "../core/time.js";

/** The limits on one request or reply, as listed in docs/team.md. */
export const MOST = {
  entries: 200,
  /** Leaves room under the server's limit on a request. */
  pageBytes: 700_000,
  quotes: 50,
  pairs: 50,
  nameCharacters: 200,
  quoteCharacters: 1000,
  fieldCharacters: 4000,
  turnCharacters: 100_000,
} as const;

/** The sender name used for the holder of the server's own token. */
export const OWNER = "owner";

// Each side redacts what it receives, with its own patterns too.
const words = (most: number): z.ZodString => z.string().max(most).overwrite(cleanText);
const name = words(MOST.nameCharacters);
const field = words(MOST.fieldCharacters);
const id = z.string().regex(/^\w[\w-]{0,119}$/);
const hash = z.string().regex(/^[\da-f]{16}$/);
const time = z.string().transform(parseTime).pipe(z.string("is not a time"));
const turn = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);
const speaker = z.enum(["user", "assistant", "tool", "system"]);
const session = z.object({ agent: name, session_id: name });
const standing = z.object({ status: z.enum(STATUSES), valid_until: time.nullable(), superseded_by_record_id: id.nullable() });

const quote = session.extend({
  ...{ turn, speaker, actor: name, at: time.nullable(), quote: words(MOST.quoteCharacters) },
  shared_by: name.nullable(),
});

const record = z.object({
  record_id: id,
  wording: z.object({
    ...{ kind: z.enum(KINDS).exclude(["episode"]), record_role: z.enum(ROLES), title: field, body: field.min(1) },
    ...{ decision: field.nullable(), why: field.nullable(), alternatives: field.nullable(), consequences: field.nullable() },
    // Omitted when unset, rather than null, so that such a record has the same hash on every machine.
    applies: storedApplies.optional(),
    ...{ starts_at: time.nullish(), ends_at: time.nullish(), overrides: field.nullish() },
  }),
  standing,
  ...{ valid_from: time, reviewed_at: time.nullable(), confidence: z.number().min(0).max(1) },
  ...{
    origin: z.enum(["local", "model", "agent", "note", "manual", "import"]),
    source_name: name.nullable(),
    source_profile: name,
  },
  ...{ shared_by: name.nullable(), shared_at: time.nullable() },
  evidence: z.array(quote).max(MOST.quotes),
  /** The record's conflicts with other records. `settled` means that a person ruled that both hold. */
  pairs: z.array(z.object({ other_id: id, settled: z.boolean() })).max(MOST.pairs),
});

const base = z.object({ wording: hash, standing, rest: hash });
const notice = z.object({ hash, detail: z.string().regex(/^(?:record|session|phrase [1-9]\d{0,4} \d{1,5})$/) });
const spoken = z.object({ turn, speaker, actor: name, at: time.nullable(), live: z.boolean(), text: words(MOST.turnCharacters) });
const conversation = session.extend({ profile: name, turns: z.array(spoken).max(MOST.entries) });
const page = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> => z.array(item).max(MOST.entries).default([]);
const cursor = z.object({ epoch: z.string().max(100), seq: z.int().min(0) });

export const pullRequest = z.object({
  scope: z.string().min(1).max(1000).describe("The team's scope, as TYPE:NAME"),
  cursor: cursor.default({ epoch: "", seq: 0 }).describe("From the last pull"),
});

export const pushRequest = pullRequest.extend({
  notices: page(notice).describe("Hashes of what was forgotten"),
  records: page(record.extend({ base: base.nullable() })).describe("Changed records, each with how it last stood on both sides"),
  left: page(id).describe("Records that were moved to another scope"),
  conversation: conversation.optional().describe("The next turns of a session"),
});

export const pullReply = z.object({
  cursor,
  more: z.boolean(),
  /** The cursor did not belong to this feed, as happens after a restore, so this page starts from the beginning. */
  restarted: z.boolean(),
  writable: z.boolean(),
  ...{ notices: page(notice), records: page(record), left: page(id) },
});

export const pushReply = z.object({
  /** The team has forgotten something since the sender last pulled, so only the push's notices were accepted. */
  behind: z.boolean(),
  refused: page(id),
});

export const whoamiReply = z.object({
  name: name.nullable().transform((own) => own ?? OWNER),
  access: z.enum(LEVELS),
  scopes: z.array(words(1000)).nullable(),
});

/** A record in the wire format: without store keys, local paths or versions. */
export type TeamRecord = z.output<typeof record>;
export type Quote = z.output<typeof quote>;
export type Standing = z.output<typeof standing>;
export type Base = z.output<typeof base>;
export type Notice = z.output<typeof notice>;
export type Conversation = z.output<typeof conversation>;
export type Pull = z.output<typeof pullRequest>;
export type Pulled = z.output<typeof pullReply>;
export type Push = z.output<typeof pushRequest>;
export type Pushed = z.output<typeof pushReply>;

/** The first items that fit into one exchange, and always at least one. */
export function firstPage<Item>(items: Item[]): Item[] {
  let bytes = 0;
  const over = items.slice(0, MOST.entries).findIndex((item) => {
    bytes += Buffer.byteLength(JSON.stringify(item));
    return bytes > MOST.pageBytes;
  });
  return items.slice(0, over < 0 ? MOST.entries : Math.max(1, over));
}
