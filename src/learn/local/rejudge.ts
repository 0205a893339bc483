import type { Config } from "../../core/config/config.js";
import { profileOrDefault } from "../../core/config/find-profile.js";
import type { Profile } from "../../core/config/profile.js";
import { randomId } from "../../core/hash.js";
import { type Change, type Draft, isCurrent, type MemoryRecord } from "../../core/record.js";
import type { StoredTurn } from "../../core/session.js";
import { plural } from "../../core/text.js";
import { applyChanges } from "../../store/records/record-changes.js";
import { findRecords } from "../../store/records/records.js";
import { readTurns } from "../../store/sessions/turns.js";
import type { Store } from "../../store/store.js";
import { saveNotice, takeBacklog } from "../../store/upgrade.js";
import { withAbsoluteDates } from "../../text/time/dates.js";
import { extractLocally } from "./index.js";

/** Runs the current extractor on records that an earlier release served. Those that it would not serve become suggestions. */
export function rejudgeBacklog(given: Store, config: Config): Promise<void> {
  return given.transaction(async (store) => {
    const records = await findRecords(store, await takeBacklog(store));
    const changes: Change[] = [];
    let demoted = 0;
    for (const record of records.filter((one) => isCurrent(one) && one.reviewed_at === null)) {
      const found = await plainDraftOf(store, record, profileOrDefault(record.source_profile, config));
      if (found) changes.push(...restated(record, found));
      else {
        const reason = "Not a plainly stated rule, so it waits for a reader or a review.";
        changes.push({ type: "update", id: record.record_id, set: { status: "suggested" }, reason });
        demoted += 1;
      }
    }
    const changeSet = randomId("set");
    await applyChanges(store, changes, { changeSet });
    if (demoted === 0) return;
    await saveNotice(
      store,
      `Without a reader, only plainly stated rules are served now, so this upgrade turned ${plural(demoted, "earlier record")} into suggestions. ` +
        `Have them judged with /lerim-learn (in Codex, $lerim-learn), or go through them with: lerim review. To serve them again: lerim undo ${changeSet}`,
    );
  });
}

/** A draft that the current extractor would serve from the words that the record quotes, if there is one. */
async function plainDraftOf(store: Store, { evidence }: MemoryRecord, profile: Profile): Promise<Draft | undefined> {
  for (const { session_key, quote, ...said } of evidence) {
    const [stored] = await readTurns(store, session_key, said.turn, said.turn);
    // If the turn's text has expired, make a turn from the quote alone.
    const turn: StoredTurn = stored?.text.includes(quote) ? stored : { ...said, text: quote, state: "live", fingerprint: "" };
    const draft = extractLocally({ turns: [turn] }, profile).find(({ unsure, citations }) => {
      return !unsure && citations.some((cited) => quote.includes(cited.quote) || cited.quote.includes(quote));
    });
    if (draft && !turn.metadata?.unvouched) return { ...draft, body: withAbsoluteDates(draft.body, said.at) };
  }
  return undefined;
}

/** Replaces a record's text with the new draft's, since an earlier extractor may have included the sentences around the rule. */
function restated(record: MemoryRecord, { title, body }: Draft): Change[] {
  return body === record.body
    ? []
    : [{ type: "update", id: record.record_id, set: { title, body }, reason: "Cut down to its rule." }];
}
