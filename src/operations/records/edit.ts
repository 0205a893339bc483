import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { DURABLE_KINDS, type MemoryRecord, type RecordState, ROLES } from "../../core/record.js";
import { shorten } from "../../core/text.js";
import { now } from "../../core/time.js";
import { isSamePeriod } from "../../curate/periods.js";
import { tidy } from "../../learn/local/rules.js";
import { anchorsOf } from "../../learn/statements.js";
import { endDispute } from "../../store/records/feedback.js";
import { moveGuard, removeGuard } from "../../store/records/guards.js";
import { withoutPeriod } from "../../text/time/periods.js";
import { choice, flag, ownerInput } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { appliesAsked, appliesInputs, fromRoot } from "./applies-inputs.js";
import { correct, meetNeighbours, previewInputs } from "./correction.js";
import { checkGuarded } from "./guards.js";
import { periodAsked, periodInputs } from "./period-inputs.js";
import { recordId, requireRecord } from "./records.js";
import { targetScope, wording } from "./remember.js";

export const edit = operation({
  summary: "Correct, move, pin or archive a record.",
  access: "write",
  scopeSafe: true,
  input: z.object({
    record_id: recordId,
    body: wording(LIMITS.bodyCharacters).optional().describe("Its new text"),
    title: wording(LIMITS.titleCharacters).optional().describe("Its new title"),
    kind: choice(DURABLE_KINDS).optional().describe("Its new kind"),
    record_role: choice(ROLES).optional().describe("Its new role"),
    scope: z.string().optional().describe("Move it to this scope, as TYPE:NAME; user:me is your own"),
    project: z.string().optional().describe("Move it to this project"),
    archive: flag("Stop serving it"),
    pin: flag("Put it in every brief, ahead of the records that are not pinned"),
    unpin: flag("Let it compete for room in the brief again"),
    ...appliesInputs,
    ...periodInputs,
    ...ownerInput,
    ...previewInputs,
  }),
  async run({ record_id: id, archive, scope, project, pin, unpin, dry_run, only_affecting, ...rest }, context) {
    const { always, files, commands, errors, by_topic, from, until, user_id: _customer, ...fields } = rest;
    if (pin && (unpin || always === false || by_topic))
      throw new LerimError("usage", "A pinned record is in every brief, so --pin goes with neither --unpin nor --by-topic.");
    const pinning = pin ? { always: true, pinned: true } : unpin ? { pinned: false } : {};
    const conditions = { always, files: fromRoot(files, context.env), commands, errors, by_topic, ...pinning };
    const isRedated = from !== undefined || until !== undefined;
    const place = await placeOf(context);
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    if (!archive && !scope && !project && given.length === 0 && !isRedated && !appliesAsked(conditions, null)) {
      throw new LerimError(
        "usage",
        "Say what to change: --body, --title, --kind, --role, --in, --project, --pin, --archive, --from, --until, or when it applies.",
      );
    }
    return correct(place.store, id, { dry_run, only_affecting }, async (store, apply) => {
      const before = await requireRecord(store, id);
      if (pin && before.status !== "active")
        throw new LerimError(
          "wrong_state",
          `${id} is not served, so it cannot be pinned. If it holds, run: lerim review accept ${id}`,
        );
      const guard = await checkGuarded(store, id, context);
      const target = await targetScope({ ...place, store }, scope || project ? { scope, project } : before);
      // Ignore `unpin` on a record that is not pinned: it would turn null `applies` into `{}`, which takes it out of the brief.
      const applies = appliesAsked(
        { ...conditions, ...(unpin && !before.applies?.pinned && { pinned: undefined }) },
        before.applies,
      );
      // When `from` or `until` is given, remove any dates from the old text, since they would contradict the new period.
      const { body = isRedated ? tidy(withoutPeriod(before.body)) : before.body, kind = before.kind } = fields;
      const period = periodAsked({ from, until }, fields.body === before.body ? undefined : fields.body, before);
      const [reworded, moved] = [body !== before.body, target.scope_id !== before.scope_id];
      const set: Partial<RecordState> = {
        ...(reworded && { body, title: shorten(body, LIMITS.titleCharacters), why: null }),
        ...(!isSamePeriod(period, before) && period),
        ...Object.fromEntries(given.filter(([key, value]) => reworded || value !== before[key as keyof MemoryRecord])),
        ...((reworded || moved) && { scope_id: target.scope_id, anchors: anchorsOf(body, target) }),
        ...((reworded || kind !== before.kind) && { decision: kind === "decision" ? body : null }),
        ...(applies && applies !== JSON.stringify(before.applies) && { applies }),
        ...(archive && before.status !== "archived" && archival(before)),
      };
      // Write no version if nothing would change, so that one undo takes back a request that was sent twice.
      if (Object.keys(set).length === 0 && before.reviewed_at && before.disputed === 0 && !(archive && guard)) return;
      if (archive) await removeGuard(store, id);
      else if (guard && applies) await moveGuard(store, guard, before.applies, JSON.parse(applies));
      await endDispute(store, id);
      const reason = archive ? "Archived by hand." : pin ? "Pinned." : unpin ? "Unpinned." : "Edited by hand.";
      await apply([{ type: archive ? "archive" : "update", id, set: { ...set, reviewed_at: now() }, reason }]);
      if (reworded || moved || isRedated) await meetNeighbours(store, id, apply, { saidNow: reworded });
    });
  },
});

/** The fields that archive a record. If its `valid_until` has already passed, that date is kept. */
export function archival({ valid_until }: MemoryRecord): Partial<RecordState> {
  return { status: "archived", valid_until: valid_until && valid_until < now() ? valid_until : now() };
}
