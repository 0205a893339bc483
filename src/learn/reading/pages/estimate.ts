import type { Config } from "../../../core/config/config.js";
import { findProfile } from "../../../core/config/find-profile.js";
import type { StoredSession } from "../../../core/session.js";
import { digestOf } from "./digest.js";
import { costOf } from "./pages.js";

/** What a reading would send to the model. */
export interface Estimate {
  sessions: number;
  calls: number;
  input_tokens: number;
}

/** Adds a session's unread turns to an estimate. Sessions share pages, so `calls` is fractional until the caller rounds it up. */
export function addToEstimate(
  sum: Estimate,
  session: Pick<StoredSession, "turns" | "profile" | "model_turn">,
  config: Config,
): void {
  const lines = digestOf(session.turns, findProfile(session.profile, config)).filter(({ turn }) => turn > session.model_turn);
  const { pages, tokens } = costOf(lines, config.settings.extract.request_chars);
  sum.sessions += Number(lines.length > 0);
  sum.calls += pages;
  sum.input_tokens += tokens;
}
