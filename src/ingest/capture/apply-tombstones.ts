import { coversSession, eraserFor, holdsIn, isReplay, sessionHash, type Tombstone } from "../../core/forgetting/tombstone.js";
import { digest } from "../../core/hash.js";
import { mapKeysAndTexts } from "../../core/json.js";
import { erased, type Session, type StoredTurn } from "../../core/session.js";
import { append } from "../../sources/files.js";
import { findTombstones, latestTombstone, listTombstones } from "../../store/forget/tombstones.js";
import { withFormerIds } from "../../store/projects/clues.js";
import type { Store } from "../../store/store.js";

type Read = Omit<StoredTurn, "turn">;

export interface Arrival {
  scope_id: string;
  agent: string;
  session: Session;
  turns: Read[];
  /** The turns already stored. They are not erased for having the same text as a forgotten turn. */
  stored: { fingerprint: string }[];
  submittedAt?: string;
}

/**
 * Applies the tombstones of forgotten sessions, turns and phrases to an incoming session. Turns keep their position and
 * fingerprint. `withheld` means that some text was removed, `forgotten` that none of the session may be stored.
 */
export async function applyTombstones(
  store: Store,
  { scope_id, agent, session, turns, stored, submittedAt }: Arrival,
): Promise<{ turns: Read[]; withheld: boolean; forgotten: boolean }> {
  if ((await latestTombstone(store)) === 0) return { turns, withheld: false, forgotten: false };
  const scopes = await withFormerIds(store, scope_id);
  const began = turns.find(({ at }) => at)?.at ?? undefined;
  const isGone = async (session_id?: string): Promise<boolean> =>
    session_id !== undefined &&
    (
      await findTombstones(
        store,
        "session",
        scopes.map((id) => sessionHash({ scope_id: id, agent, session_id })),
      )
    ).some((tombstone) => coversSession(tombstone, session.userId ?? null, began));
  if ((await isGone(session.id)) || (await predatesErasure(store, session.userId, scopes, [began, submittedAt])))
    return { turns: [], withheld: true, forgotten: true };

  const [forkOfForgotten, erase] = [await isGone(session.forkedFrom), eraserFor(await listTombstones(store, "phrase"))];
  const known = new Set(stored.map(({ fingerprint }) => fingerprint));
  const hashes = turns.map(({ text }) => digest(text));
  const tombstones = new Map<string, Tombstone[]>();
  for (const tombstone of await findTombstones(store, "turn", [...new Set(hashes)]))
    if (holdsIn(tombstone, scope_id)) append(tombstones, tombstone.hash, tombstone);
  const left = turns.map((turn, at) => {
    const replays = (tombstone: Tombstone): boolean =>
      forkOfForgotten || tombstone.detail === turn.fingerprint || isReplay(tombstone, turn, scope_id);
    if (!known.has(turn.fingerprint) && tombstones.get(hashes[at] ?? "")?.some(replays)) return erased(turn);
    const clean = (text: string): string => erase(text, scope_id, turn.at);
    return { ...turn, text: clean(turn.text), metadata: mapKeysAndTexts(turn.metadata, clean) };
  });
  const heading = [session.title, session.metadata];
  const withheld =
    left.some(
      ({ text, metadata }, at) => text !== turns[at]?.text || JSON.stringify(metadata) !== JSON.stringify(turns[at].metadata),
    ) || JSON.stringify(mapKeysAndTexts(heading, (text) => erase(text, scope_id))) !== JSON.stringify(heading);
  // If every prompt was erased, only their answers remain, so the whole session counts as forgotten.
  const prompts = left.filter(({ speaker }) => speaker === "user");
  const forgotten = withheld && (prompts.length > 0 ? prompts : left).every(({ state }) => state === "erased");
  return { turns: left, withheld, forgotten };
}

/**
 * Whether the customer was erased, in one of these scopes, at or after any of these times. Later conversations are stored as
 * usual.
 */
export async function predatesErasure(
  store: Store,
  userId: string | undefined,
  scopes: string[],
  times: (string | undefined)[],
): Promise<boolean> {
  const tombstones = userId ? await findTombstones(store, "customer", [digest(userId)]) : [];
  return tombstones.some(
    (tombstone) =>
      scopes.some((scope) => holdsIn(tombstone, scope)) && times.some((time) => time && time <= tombstone.forgotten_at),
  );
}
