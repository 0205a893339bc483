import type { StoredTurn } from "../../core/session.js";
import { readTurns, setFingerprint, type TurnOutline } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";

type Read = Omit<StoredTurn, "turn">;

const MARK = "[REDACTED:";
const WITHHELD = /\[(?:REDACTED:|forgotten)/;

/**
 * A fingerprint hashes the redacted text, so new redaction rules change it. This updates the stored fingerprints to match.
 * Otherwise each such turn would be marked missing and added again as new, even one that was erased.
 */
export async function renewFingerprints(store: Store, key: number, stored: TurnOutline[], read: Read[]): Promise<TurnOutline[]> {
  const places = new Map(stored.map(({ fingerprint }, at) => [fingerprint, at]));
  const current = new Set(read.map(({ fingerprint }) => fingerprint));
  const renewed = [...stored];
  let place = -1;
  for (const turn of read) {
    const old = stored[place + 1];
    if (places.has(turn.fingerprint))
      place = old?.fingerprint === turn.fingerprint ? place + 1 : (places.get(turn.fingerprint) ?? place);
    else if (old && !current.has(old.fingerprint)) {
      const [whole] = await readTurns(store, key, old.turn, old.turn);
      if (!whole || !isSameTurn(whole, turn)) continue;
      await setFingerprint(store, key, old.turn, turn.fingerprint);
      renewed[++place] = { ...old, fingerprint: turn.fingerprint };
    }
  }
  return renewed;
}

function isSameTurn(old: StoredTurn, turn: Read): boolean {
  if (old.speaker !== turn.speaker || old.at !== turn.at || !(old.text + turn.text).includes(MARK)) return false;
  if (old.state === "erased" || old.text === turn.text) return true;
  // Redacting stored text can differ from redacting the original, e.g. where tool output was truncated, so compare only up to the
  // first redaction. A text that merely extends the old one is a different turn.
  const [before = "", now = ""] = [old, turn].map(({ text }) => text.split(WITHHELD, 1)[0]);
  return old.at !== null && !turn.text.startsWith(old.text) && (before.startsWith(now) || now.startsWith(before));
}
