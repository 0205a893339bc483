import type { Config } from "../../core/config/config.js";
import { findProfile } from "../../core/config/find-profile.js";
import type { Profile } from "../../core/config/profile.js";
import { servesCustomers } from "../../core/customer.js";
import { LIMITS } from "../../core/limits.js";
import { isExcluded } from "../../core/projects/exclusion.js";
import type { Scope } from "../../core/scope.js";
import type { StoredSession, StoredTurn } from "../../core/session.js";
import { readSession } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";
import { flatten } from "../../text/quotes.js";
import { type SourceSentence, sourceSentences } from "../customers/policy-source.js";
import { beforeReading } from "../reading-conversation.js";

/** A cache of a scope's stored sessions, for the work on one page. */
export interface SessionCache {
  store: Store;
  scope: Scope;
  config: Config;
  /** A session, without its turns that belong to a reading. Undefined if it was deleted, or belongs to another scope. */
  session(key: number): Promise<StoredSession | undefined>;
  /** False for a session in a folder that was excluded after it was captured. */
  mayShow(session: { cwd: string | null }): boolean;
  profileOf(session: Pick<StoredSession, "profile">): Profile;
  /** The sentences of the business's documents in a session. Empty unless the session is with a customer. */
  sourcesIn(session: StoredSession): SourceSentence[];
  /** A fast prefilter: true of every turn that contains the quote, and of some that do not. */
  mayHold(turn: StoredTurn, quote: string): boolean;
}

export function historyOf(store: Store, scope: Scope, config: Config): SessionCache {
  const sessions = new Map<number, StoredSession | undefined>();
  const profiles = new Map<string, Profile>();
  const sources = new Map<StoredSession, SourceSentence[]>();
  const profileOf: SessionCache["profileOf"] = ({ profile }) => cached(profiles, profile, () => findProfile(profile, config));
  const letters = new Map<StoredTurn | string, string>();
  const lettersOf = (source: StoredTurn | string): string =>
    cached(letters, source, () => flatten(typeof source === "string" ? source.slice(0, LIMITS.quoteCharacters) : source.text));
  return {
    store,
    scope,
    config,
    async session(key) {
      if (!sessions.has(key)) {
        const session = await readSession(store, key);
        sessions.set(key, session?.scope_id === scope.scope_id ? { ...session, turns: beforeReading(session.turns) } : undefined);
      }
      return sessions.get(key);
    },
    mayShow: ({ cwd }) => !isExcluded(cwd, scope.scope_type === "project" ? scope : undefined, config),
    profileOf,
    sourcesIn: (session) =>
      cached(sources, session, () =>
        servesCustomers(session, profileOf(session)) ? sourceSentences(session, profileOf(session)) : [],
      ),
    mayHold: (turn, quote) => lettersOf(turn).includes(lettersOf(quote)),
  };
}

function cached<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as Value;
}

/** A range of turns in one session. `last` was its last turn when the page was planned; the digest ignores any later turn. */
export interface Span {
  session_key: number;
  from: number;
  to: number;
  last: number;
}
