import type { Profile } from "../core/config/profile.js";
import { isCustomerTurn } from "../core/customer.js";
import type { StoredTurn } from "../core/session.js";
import { isOwnQuote } from "../text/pasted.js";

/** What a turn can establish: `person` any record, `assistant` a fact, `outsider` and `none` nothing by themselves. */
export type Authority = "person" | "assistant" | "outsider" | "none";

const SERVED_RECORD = /\brec_[0-9a-f]{12}\b/;

export function authorityOf(turn: StoredTurn, profile: Profile): Authority {
  if (turn.state === "rewound" || turn.state === "missing") return "none";
  if (turn.speaker === "user" || turn.metadata?.person) {
    return isCustomerTurn(turn, profile) ? "outsider" : "person";
  }
  if (turn.metadata?.instruction_edit) return "assistant";
  // A turn that cites a record is repeating what Lerim served.
  return turn.speaker === "assistant" && !SERVED_RECORD.test(turn.text) ? "assistant" : "none";
}

/** The authority of a quote from a turn. Text that a person pasted or quoted has none. */
export function authorityOfQuote(quote: string, turn: StoredTurn, profile: Profile): Authority {
  const authority = authorityOf(turn, profile);
  return authority === "person" && !isOwnQuote(turn.text, quote) ? "none" : authority;
}
