import type { Config } from "../core/config/config.js";
import type { Project } from "../core/project.js";
import type { Scope } from "../core/scope.js";
import { needsApproval } from "../learn/similar.js";
import { findOrCreateProject } from "../store/projects/settle.js";
import { findRecord } from "../store/records/records.js";
import { findScope, saveScope } from "../store/scopes.js";
import type { Store } from "../store/store.js";
import { countNotices, endOfFeed, feedRecord, scopeOfRecord } from "../store/team/feeds.js";
import { takeConversation } from "./conversations.js";
import type { Push, Pushed } from "./format.js";
import { agree, baseOf } from "./merge.js";
import { applyNotices } from "./notices.js";
import { addRecord, archiveDeparted, arrivalIn, type ReceiveContext, updateRecord } from "./receive.js";
import { settleArrivals } from "./settle.js";
import { toWireRecord } from "./wire-record.js";

/** Applies a laptop's changes to one scope in one transaction. Idempotent. */
export async function servePush(
  store: Store,
  scope: Scope | Project,
  push: Push,
  sender: string,
  config: Config,
): Promise<Pushed> {
  const { scope_id } = scope;
  // Lock only this scope, unless the push forgets something or creates the scope: both of those touch other scopes.
  const within = push.notices.length === 0 && (await findScope(store, scope_id)) ? scope_id : undefined;
  return store.transaction(async (writing) => {
    const { epoch } = await endOfFeed(writing, scope_id);
    // A laptop must apply the team's latest notices before it sends any text, or it could bring forgotten text back.
    const behind = (await countNotices(writing, scope_id, push.cursor.epoch === epoch ? push.cursor.seq : 0)) > 0;
    await applyNotices(writing, scope_id, push.notices, true);
    if (behind || (push.records.length + push.left.length === 0 && !push.conversation)) return { behind, refused: [] };

    if (!(await findScope(writing, scope_id)))
      await ("basis" in scope ? findOrCreateProject(writing, scope) : saveScope(writing, scope));
    const arrival = await arrivalIn(writing, scope, sender);
    const held = await needsApproval(writing, scope_id, config);
    const outcomes = new Map<string, Outcome>();
    for (const record of push.records) outcomes.set(record.record_id, await takeRecord(arrival, record, held));
    const idsOf = (wanted: Outcome): string[] => [...outcomes].flatMap(([id, outcome]) => (outcome === wanted ? id : []));
    await archiveDeparted(arrival, push.left);
    await settleArrivals(writing, { added: idsOf("added"), changed: idsOf("changed") });
    if (push.conversation) await takeConversation(arrival, push.conversation);
    return { behind, refused: idsOf("refused") };
  }, within);
}

type Outcome = "added" | "changed" | "same" | "refused";

/** Applies one pushed record. If the scope needs approval (`held`), an unreviewed change does not alter what is served. */
async function takeRecord(arrival: ReceiveContext, { base, ...sent }: Push["records"][number], held: boolean): Promise<Outcome> {
  const { store, scope } = arrival;
  if (((await scopeOfRecord(store, sent.record_id)) ?? scope.scope_id) !== scope.scope_id) return "refused";
  const stored = await findRecord(store, sent.record_id);
  if (!stored) {
    const waits = held && sent.reviewed_at === null && sent.standing.status === "active";
    const standing = waits ? ({ ...sent.standing, status: "suggested" } as const) : sent.standing;
    return (await addRecord(arrival, { ...sent, standing })) ? "added" : "refused";
  }
  if (stored.kind === "episode") return "refused";
  const ours = await toWireRecord(store, stored);
  const unreviewed = held && (sent.reviewed_at ?? "") <= (ours.reviewed_at ?? "");
  const theirs = unreviewed ? { ...sent, wording: ours.wording, standing: ours.standing } : sent;
  if (await updateRecord(arrival, stored, { ours, theirs, base })) return "changed";
  // The sender's change lost the merge, so put the record in the feed again for the sender to pull the winning version.
  if (!agree(baseOf(ours), baseOf(sent))) await feedRecord(store, scope.scope_id, sent.record_id);
  return "same";
}
