import type { Config } from "../../core/config/config.js";
import { findProfile } from "../../core/config/find-profile.js";
import type { Profile } from "../../core/config/profile.js";
import { LerimError } from "../../core/errors.js";
import { authorityOf } from "../../learn/authority.js";
import type { SessionHeader } from "../../store/sessions/sessions.js";
import type { PlacedTurn } from "../../store/sessions/symptoms.js";
import { readPrompts } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";

/** A longer prompt is a plan or a program's. */
const LONGEST_PROMPT = 4000;

/** The prompts of these sessions that a person with the say wrote: no customer's, and none that a program sent. */
export async function readOwnPrompts(store: Store, config: Config, sessions: SessionHeader[]): Promise<PlacedTurn[]> {
  const byName = new Map([...new Set(sessions.map(({ profile }) => profile))].map((name) => [name, profileOf(name, config)]));
  const profiles = new Map(sessions.map(({ key, profile }) => [key, byName.get(profile)]));
  return (await readPrompts(store, [...profiles.keys()], LONGEST_PROMPT)).filter((turn) => {
    const profile = profiles.get(turn.session_key);
    return profile && authorityOf(turn, profile) === "person" && !turn.metadata?.unvouched;
  });
}

/** Without its profile, nobody can tell who had the say in a session. */
function profileOf(name: string, config: Config): Profile | undefined {
  try {
    return findProfile(name, config);
  } catch (error) {
    if (error instanceof LerimError) return undefined;
    throw error;
  }
}
