import type { Config } from "../../core/config/config.js";
import { profileOrDefault } from "../../core/config/find-profile.js";
import { isCustomerTurn, servesCustomers } from "../../core/customer.js";
import { asObject, tryJson } from "../../core/json.js";
import type { Whose } from "../../core/record.js";
import type { Passage, PassageFilter } from "../../store/sessions/passages.js";
import type { Store } from "../../store/store.js";
import { clearsFloor } from "./floor.js";
import { findPassages } from "./passage-candidates.js";
import type { Question } from "./question.js";
import { rank, type Scored, weightsFor } from "./rank.js";

/** A passage below the relevance floor can still be shown if it has this share of the merit of the best passage above it. */
const NEAR_BEST = 0.3;
const TOUCHING = { byWords: 0.15, byMeaning: 0.55 };
/** A record becomes a lead if it quotes a passage that has more than this share of the best passage's merit. */
const LEAD = 0.45;

export interface Excerpt extends Omit<Passage, "id" | "dated"> {
  score: number;
  superseded: boolean;
}

/** The keys of the records that quote a top passage, each with a boost from 1 (quotes the best passage) down to 0. */
export type Leads = Map<number, number>;

/** The conversation passages that are relevant to a question, best first, and the records that quote them. */
export async function searchExcerpts(
  store: Store,
  question: Question,
  filter: PassageFilter,
  limit: number,
): Promise<{ excerpts: Excerpt[]; leads: Leads }> {
  const found = worthShowing(rank(await findPassages(store, question, filter), weightsFor(question.meaning !== undefined)));
  const excerpts = found
    .slice(0, limit)
    .map(({ item: { id: _id, dated: _dated, ...passage }, score, superseded }) => ({ ...passage, score, superseded }));
  return { excerpts, leads: leadsFrom(found) };
}

/**
 * The passages that clear the relevance floor. If there are any, also near misses that partly match the question, or that are in
 * the best passage's session and quoted by a record.
 */
export function worthShowing(ranked: Scored<Passage>[]): Scored<Passage>[] {
  const best = ranked.find(clearsFloor);
  if (!best) return [];
  const touches = ({ byWords, byMeaning = 0, group, records }: Scored<Passage>): boolean =>
    byWords >= TOUCHING.byWords || byMeaning >= TOUCHING.byMeaning || (records.length > 0 && group === best.group);
  return ranked.filter((one) => clearsFloor(one) || (one.merit >= NEAR_BEST * best.merit && touches(one)));
}

function leadsFrom(found: Scored<Passage>[]): Leads {
  const best = found[0]?.merit ?? 0;
  const least = LEAD * best;
  const leads: Leads = new Map();
  for (const { records, merit } of found.filter((one) => one.merit > least)) {
    for (const key of records) leads.set(key, Math.max(leads.get(key) ?? 0, (merit - least) / (best - least)));
  }
  return leads;
}

export type MarkedExcerpt = Omit<Excerpt, "profile" | "metadata"> & { whose: Whose };

/** Prepares an excerpt for callers: replaces its profile and metadata with `whose`, the kind of speaker. */
export function withWhose({ profile: name, metadata, ...excerpt }: Excerpt, config: Config): MarkedExcerpt {
  const [profile, turn] = [profileOrDefault(name, config), { ...excerpt, metadata: asObject(tryJson(metadata ?? "")) }];
  if (isCustomerTurn(turn, profile)) return { ...excerpt, whose: "customer" };
  if (excerpt.speaker !== "user" && !turn.metadata.person) return { ...excerpt, whose: "agent" };
  return { ...excerpt, whose: servesCustomers(excerpt, profile) ? "staff" : "person" };
}
