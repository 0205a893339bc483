import * as z from "zod";
import { howToLearn } from "../../connect/connect.js";
import { LerimError } from "../../core/errors.js";
import { HOW_TO_LEARN } from "../../core/reading/unread.js";
import { NOTE_HOLDER } from "../../core/session.js";
import { undoReading } from "../../learn/reading/undo.js";
import { selectForRecall } from "../../recall/selection.js";
import { listReadings, markUnread, tallyUnread } from "../../store/readings.js";
import { countVersions } from "../../store/records/versions.js";
import { listScopes } from "../../store/scopes.js";
import { EVERY_ROW, listSessions } from "../../store/sessions/sessions.js";
import { limit, scopeInputs } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { isLimited } from "../framework/permit.js";
import { soleScope } from "./pages.js";

export const learnStatus = operation({
  summary: "Show how much history is unread, and the latest readings.",
  access: "read",
  scopeSafe: true,
  hostPaths: { readings: { error: "text" } },
  input: z.object({ ...scopeInputs, limit: limit(10, 1000) }),
  async run(input, context) {
    const place = await placeOf(context);
    const { store } = place;
    const { scopes } = await selectForRecall(place, input);
    const [known, counts] = [await listScopes(store), await tallyUnread(store, scopes)];
    const unread = known.flatMap(({ scope_id, scope_type, label }) => {
      const sessions = counts.get(scope_id);
      return sessions ? { scope_id, scope_type, scope_label: label, sessions } : [];
    });
    const readings = [];
    for (const reading of await listReadings(store, { scopes }, input.limit)) {
      const scope_label = known.find(({ scope_id }) => scope_id === reading.scope_id)?.label ?? "";
      readings.push({ ...reading, scope_label, changes: await countVersions(store, { changeSet: reading.reading_id }) });
    }
    const how_to_learn = isLimited(context) ? HOW_TO_LEARN : howToLearn({ env: context.env });
    return { unread: unread.sort((a, b) => b.sessions - a.sessions), readings, how_to_learn };
  },
});

export const learnUndo = operation({
  summary: "Take back all that a reading changed, and make its pages unread.",
  access: "write",
  scopeSafe: true,
  hostPaths: { reading: { error: "text" } },
  input: z.object({ reading_id: z.string().trim().max(120).optional().describe("Default: the latest"), ...scopeInputs }),
  async run({ reading_id, ...request }, context) {
    const place = await placeOf(context);
    const { scopes } = await selectForRecall(place, request);
    const id = reading_id ?? (await listReadings(place.store, { scopes, standing: true }, 1))[0]?.reading_id;
    if (!id) throw new LerimError("not_found", "There is no reading to undo here. See: lerim learn status --scope all");
    return undoReading(place.store, id);
  },
});

export const learnAgain = operation({
  summary: "Make a scope's whole history unread, for another reader to go over. Its records stay.",
  access: "write",
  scopeSafe: true,
  input: z.object(scopeInputs),
  async run(request, context) {
    const place = await placeOf(context);
    const { scope_id } = await soleScope(place, request);
    return place.store.transaction(async (store) => {
      const sessions = await listSessions(store, { scopes: [scope_id] }, EVERY_ROW);
      const notes = await listSessions(store, { scopes: [scope_id], idPrefix: NOTE_HOLDER, quoted: true }, EVERY_ROW);
      for (const { key } of [...sessions, ...notes]) await markUnread(store, key, 1);
      return { sessions: sessions.length };
    }, scope_id);
  },
});
