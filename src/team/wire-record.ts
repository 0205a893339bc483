import { digest } from "../core/hash.js";
import { LIMITS } from "../core/limits.js";
import type { MemoryRecord } from "../core/record.js";
import { type Applies, appliesJson } from "../core/records/applies.js";
import { shorten } from "../core/text.js";
import { withCustomers } from "../store/acting.js";
import { pairedWith } from "../store/records/conflicts.js";
import { EVERY_ROW, listSessions, type SessionHeader } from "../store/sessions/sessions.js";
import type { Store } from "../store/store.js";
import { MOST, type Quote, type TeamRecord } from "./format.js";
import type { Scrub } from "./paths.js";

const FIRST_QUOTES = 10;

/** A stored record in the wire format, with all of its quotes. */
export async function toWireRecord(store: Store, record: MemoryRecord, scrub: Scrub = (text) => text): Promise<TeamRecord> {
  const { record_id, kind, record_role, status, valid_until, superseded_by_record_id } = record;
  const { valid_from, reviewed_at, origin, shared_by, shared_at, starts_at, ends_at, overrides } = record;
  const confidence = Math.min(1, record.confidence + record.disputed);
  const field = (text: string): string => shorten(scrub(text), MOST.fieldCharacters);
  const optional = (text: string | null): string | null => text && field(text);
  const keys = [...new Set(record.evidence.map(({ session_key }) => session_key))];
  const sessions = keys.length > 0 ? await listSessions(withCustomers(store), { keys }, EVERY_ROW) : [];
  const body = field(record.body);
  // A truncated title may end in part of a path, which `scrub` would miss, so rebuild it from the scrubbed body.
  const title = body !== record.body && record.title.endsWith("…") ? shorten(body, LIMITS.titleCharacters) : field(record.title);
  return {
    record_id,
    wording: {
      ...{ kind: kind === "episode" ? "fact" : kind, record_role, title, body: body || title },
      ...{ decision: optional(record.decision), why: optional(record.why) },
      ...{ alternatives: optional(record.alternatives), consequences: optional(record.consequences) },
      ...(record.applies && { applies: appliesJson(scrubbed(record.applies, scrub)) }),
      ...((starts_at || ends_at) && { starts_at, ends_at, overrides }),
    },
    standing: { status, valid_until, superseded_by_record_id },
    ...{ valid_from, reviewed_at, confidence, origin, shared_by, shared_at },
    ...{
      source_name: record.source_name && portableName(record.source_name),
      source_profile: portableName(record.source_profile),
    },
    evidence: record.evidence.flatMap(({ session_key, turn, speaker, actor, at, quote }) => {
      const session = sessions.find(({ key }) => key === session_key);
      const said = {
        turn,
        speaker,
        actor: shorten(actor, MOST.nameCharacters),
        at,
        quote: shorten(scrub(quote), MOST.quoteCharacters),
      };
      return session ? { ...portableSession(session), ...said, shared_by: session.shared_by } : [];
    }),
    pairs: (await pairedWith(store, record_id))
      .map((pair) => ({
        other_id: pair.record_id === record_id ? pair.other_id : pair.record_id,
        settled: pair.settled_at !== null,
      }))
      .slice(0, MOST.pairs),
  };
}

function scrubbed({ always, pinned, files, commands, errors }: Applies, scrub: Scrub): Applies {
  const clean = (items?: string[]): string[] | undefined => items?.map((item) => scrub(item)).filter(Boolean);
  return { always, pinned, files: clean(files), commands: clean(commands), errors: clean(errors) };
}

/** Cuts evidence to the limit. Keeps the best quotes and the latest ones, which determine when the record was last said. */
export function fewerQuotes(evidence: Quote[]): Quote[] {
  if (evidence.length <= MOST.quotes) return evidence;
  const later = evidence.slice(FIRST_QUOTES).sort((a, b) => (a.at ?? "").localeCompare(b.at ?? ""));
  return [...evidence.slice(0, FIRST_QUOTES), ...later.slice(FIRST_QUOTES - MOST.quotes)];
}

type SessionName = Pick<SessionHeader, "agent" | "session_id">;

/** A session's name as sent to the team. A customer's session id may identify the customer, so only its digest is sent. */
export function portableSession({ agent, session_id, user_id = null }: SessionName & { user_id?: string | null }): SessionName {
  return { agent: portableName(agent), session_id: user_id === null ? portableName(session_id) : digest(session_id) };
}

/** The hash that identifies a forgotten session in a notice. It is the same on every machine. */
export function portableHash(session: SessionName): string {
  const { agent, session_id } = portableSession(session);
  return digest(agent, session_id);
}

/** Replaces a name by its digest if it is too long or looks like a path, as the id of a trace named after its file does. */
function portableName(name: string): string {
  return name.length > MOST.nameCharacters || /[\\/]/.test(name) ? digest(name) : name;
}
