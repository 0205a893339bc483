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
  /** What the store holds of the session already. Those turns were not forgotten, whatever they resemble. */
  stored: { fingerprint: string }[];
  submittedAt?: string;
}

/** An arriving session's turns, less what the user has had forgotten. Each keeps its place and its fingerprint. */
export async function withhold(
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
  // With every prompt gone, what is left is only the answers to them.
  const prompts = left.filter(({ speaker }) => speaker === "user");
  const forgotten = withheld && (prompts.length > 0 ? prompts : left).every(({ state }) => state === "erased");
  return { turns: left, withheld, forgotten };
}

/** Whether a customer was erased after any of these times, in one of these scopes. What they say later is a new beginning. */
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
