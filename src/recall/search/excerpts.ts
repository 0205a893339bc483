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

/** Beside a passage that clears the floor, one that does not is shown if it has this share of the best's merit. */
const NEAR_BEST = 0.3;
const TOUCHING = { byWords: 0.15, byMeaning: 0.55 };
/** A record is a lead if the passage that it quotes has this share of the best's merit. */
const LEAD = 0.45;

export interface Excerpt extends Omit<Passage, "id" | "dated"> {
  score: number;
  superseded: boolean;
}

/** By key, the records that quote one of the best passages, from 1 for the very best down to 0. */
export type Leads = Map<number, number>;

/** The passages of conversation that bear on a question, best first. */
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

/** Nothing, unless some passage clears the floor. Then also those near it in merit that touch on the matter or hold its session's lesson. */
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

/** An excerpt as callers get it, with whose words it is. */
export function marked({ profile: name, metadata, ...excerpt }: Excerpt, config: Config): MarkedExcerpt {
  const [profile, turn] = [profileOrDefault(name, config), { ...excerpt, metadata: asObject(tryJson(metadata ?? "")) }];
  if (isCustomerTurn(turn, profile)) return { ...excerpt, whose: "customer" };
  if (excerpt.speaker !== "user" && !turn.metadata.person) return { ...excerpt, whose: "agent" };
  return { ...excerpt, whose: servesCustomers(excerpt, profile) ? "staff" : "person" };
}
