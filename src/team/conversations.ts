import { digest } from "../core/hash.js";
import type { StoredTurn } from "../core/session.js";
import { shorten } from "../core/text.js";
import { indexPassages } from "../store/sessions/passages.js";
import { findSessionHeader, type SessionHeader, saveSessionHeader } from "../store/sessions/sessions.js";
import { addTurns, outlineTurns, readTurns } from "../store/sessions/turns.js";
import type { Store } from "../store/store.js";
import { type Conversation, firstPage, MOST } from "./format.js";
import type { Scrub } from "./paths.js";
import { type ReceiveContext, sessionKeyOf } from "./receive.js";
import { portableSession } from "./wire-record.js";

/** As many of a session's turns after `after` as fit in one push. A withdrawn or expired turn is sent without its text. */
export async function nextTurns(store: Store, session: SessionHeader, after: number, scrub: Scrub): Promise<Conversation> {
  const turns = (await readTurns(store, session.key, after + 1, after + MOST.entries)).map(
    ({ turn, speaker, actor, at, state, text }) => {
      const live = state === "live" || state === "missing";
      const kept = live ? shorten(scrub(text), MOST.turnCharacters) : "";
      return { turn, speaker, actor: shorten(actor, MOST.nameCharacters), at, live, text: kept };
    },
  );
  return { ...portableSession(session), profile: session.profile, turns: firstPage(turns) };
}

/** Appends turns to a session that the sender shared. They are marked extracted, since the laptop also sends the records. */
export async function takeConversation(arrival: ReceiveContext, { turns, profile, ...name }: Conversation): Promise<void> {
  const { store, scope, sender, erase } = arrival;
  const at = turns.find((turn) => turn.at)?.at ?? null;
  const key = await sessionKeyOf(arrival, { ...name, at, shared_by: null }, profile);
  const session = key ? await findSessionHeader(store, { keys: [key] }) : undefined;
  if (!session || session.shared_by !== sender) return;
  const stored = (await outlineTurns(store, session.key)).length;
  const added = turns
    .filter(({ turn }) => turn > stored)
    .filter(({ turn }, place) => turn === stored + place + 1)
    .map(({ live, text, ...turn }): StoredTurn => {
      const fingerprint = digest(scope.scope_id, name.agent, name.session_id, String(turn.turn));
      return { ...turn, fingerprint, text: live ? erase(text) : "", state: live ? "live" : "erased" };
    });
  const last = added.at(-1);
  if (!last) return;
  await addTurns(store, session.key, added);
  const { key: _key, ...header } = session;
  await saveSessionHeader(store, {
    ...{ ...header, content_hash: last.fingerprint, extracted_hash: last.fingerprint, model_turn: last.turn },
    ...{ started_at: stored === 0 ? at : session.started_at, ended_at: last.at ?? session.ended_at },
  });
  await indexPassages(store, session.key, added);
}
