import { digest } from "../core/hash.js";
import type { RecordState } from "../core/record.js";
import type { Base, Quote, Standing, TeamRecord } from "./format.js";

/** The nulls for the optional fields that a wording omits, so that taking their wording also clears these fields here. */
const OMITTED_FIELDS = { applies: null, starts_at: null, ends_at: null, overrides: null };

/** A record's merge base: enough to tell later which side changed it, and none of its text. */
export function baseOf({ wording, standing, valid_from, reviewed_at, evidence, pairs }: TeamRecord): Base {
  const links = [...evidence.map(placeOf), ...pairs.map(({ other_id, settled }) => `${other_id} ${settled}`)];
  return { wording: hashOf(wording), standing, rest: digest(valid_from, reviewed_at ?? "", ...links.sort()) };
}

/** Whether two bases have the same wording and the same standing. */
export function agree(a: Base, b: Base): boolean {
  return a.wording === b.wording && hashOf(a.standing) === hashOf(b.standing);
}

/**
 * A three-way merge: returns the fields to change in our record. Wording and standing are each taken from the side that changed
 * them since `base`. If both did, the later review wins; then, for standing, ended beats active beats suggested; then the server
 * wins.
 */
export function merge(ours: TeamRecord, theirs: TeamRecord, base: Base | null, server: "ours" | "theirs"): Partial<RecordState> {
  const reviewed = compare(theirs.reviewed_at ?? "", ours.reviewed_at ?? "");
  const takes = (our: string, their: string, before: string | undefined, lead: number): boolean =>
    our !== their && their !== before && (our === before || (reviewed || lead || (server === "theirs" ? 1 : -1)) > 0);
  const lead = progressOf(theirs.standing) - progressOf(ours.standing);
  return {
    ...(takes(hashOf(ours.wording), hashOf(theirs.wording), base?.wording, 0) && { ...OMITTED_FIELDS, ...theirs.wording }),
    ...(takes(hashOf(ours.standing), hashOf(theirs.standing), base ? hashOf(base.standing) : undefined, lead) && theirs.standing),
    ...(theirs.valid_from < ours.valid_from && { valid_from: theirs.valid_from }),
    ...(reviewed > 0 && { reviewed_at: theirs.reviewed_at }),
  };
}

/** Their quotes that we lack. A sync only adds quotes: only forgetting removes one. */
export function newQuotes(ours: Quote[], theirs: Quote[]): Quote[] {
  const known = new Set(ours.map(placeOf));
  return theirs.filter((quote) => !known.has(placeOf(quote)));
}

function placeOf({ agent, session_id, turn }: Quote): string {
  return JSON.stringify([agent, session_id, turn]);
}

function progressOf({ status, valid_until }: Standing): number {
  return status === "archived" || valid_until !== null ? 2 : Number(status === "active");
}

function hashOf(fields: object): string {
  return digest(JSON.stringify(fields, Object.keys(fields).sort()));
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
