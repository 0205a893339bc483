import * as z from "zod";
import { LerimError } from "../../core/errors.js";
import type { Project } from "../../core/project.js";
import { DURABLE_KINDS } from "../../core/record.js";
import { describeScope, type Scope } from "../../core/scope.js";
import { now } from "../../core/time.js";
import { currentProject, type Place, type ScopeRequest, selectExactly } from "../../recall/selection.js";
import { changeShares, endShares, type Membership, requireMembership, type Share } from "../../runtime/membership.js";
import { findOrCreateProject } from "../../store/projects/settle.js";
import { applyChanges } from "../../store/records/record-changes.js";
import { listRecords } from "../../store/records/records.js";
import { findScope, saveScope } from "../../store/scopes.js";
import { EVERY_ROW } from "../../store/sessions/sessions.js";
import { runAndRollBack, type Store } from "../../store/store.js";
import { feedRecord } from "../../store/team/feeds.js";
import { markShared, progressWith, readBases, saveProgress } from "../../store/team/team.js";
import { staysLocal } from "../../team/about-self.js";
import { callTeam } from "../../team/client.js";
import { pullReply } from "../../team/format.js";
import { findBase, isNowAboutSelf, nextOutgoing, teamView } from "../../team/outbox.js";
import { type Synced, sharedFor, syncShares, teamOf } from "../../team/sync.js";
import { teamScopeOf } from "../../team/team-scope.js";
import type { Context } from "../framework/contract.js";
import { flag } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";
import { requireRecord } from "../records/records.js";

const chosenScope = {
  project: z.string().min(1).optional().describe("A project's name or path. Default: the current one"),
  scope: z.string().min(1).optional().describe("Another scope, as TYPE:NAME"),
};

export interface Listed {
  record_id: string;
  body: string;
}

export interface Preview {
  /** The records not yet sent to the team, with the quotes that would be sent with them. */
  records: (Listed & { quotes: string[] })[];
  /** The records that are kept back because they may be about the user personally. */
  personal: Listed[];
}

export interface Sharing extends Preview, Pick<Share, "team_scope" | "conversations"> {
  error: boolean;
  dry_run: boolean;
  scope: string;
  synced: Synced | null;
}

export const share = operation({
  summary: "Share a project's or a scope's records and quotes with the team, and receive the team's.",
  access: "host",
  input: z.object({
    ...chosenScope,
    as: z.string().trim().min(1).max(400).optional().describe("The team's name for it. Default: a project's git remote"),
    conversations: flag("Send whole conversations too; without it, they stop"),
    record: z.string().min(1).optional().describe("Share records that were kept back: their ids, with commas between"),
    dry_run: flag("Show what would be sent, and send nothing"),
  }),
  async run({ record, dry_run, ...asked }, context): Promise<Sharing> {
    const { env, config } = context;
    const membership = requireMembership(env);
    const place = await placeOf(context);
    if (record && (asked.project || asked.scope || asked.as || asked.conversations))
      throw new LerimError("usage", "Give --record by itself: the record goes wherever its scope is shared.");
    const choose = (store: Store): Promise<Share> =>
      record
        ? shareRecords(store, record.match(/[^\s,]+/g) ?? [record], membership)
        : shareScope({ ...place, store }, asked, membership);
    const { chosen, preview } = await runAndRollBack(place.store, async (trial) => {
      const planned = await choose(trial);
      return { chosen: planned, preview: await previewOf(planned, 0, { env, store: async () => trial }) };
    });
    const { label: scope, team_scope, conversations } = chosen;
    const plan = { dry_run, scope, team_scope, conversations, ...preview };
    if (dry_run) return { error: false, ...plan, synced: null };

    // Pull first, so that a team scope which the token does not cover is refused before the share is saved.
    if (!record) await callTeam(membership, "teamPull", { scope: team_scope }, pullReply);
    await place.store.transaction(choose);
    changeShares(env, (shares) => [...shares.filter(({ scope_id }) => scope_id !== chosen.scope_id), chosen]);
    const synced = (await syncShares(place.store, config, env)).find((one) => one.team_scope === team_scope) ?? null;
    return { error: Boolean(synced?.error), ...plan, synced };
  },
});

export const unshare = operation({
  summary: "Stop sharing a project or a scope. What was exchanged stays, here and with the team.",
  access: "host",
  input: z.object(chosenScope),
  async run(asked, context) {
    const { env, config } = context;
    const shares = requireMembership(env).shares.filter(({ ended }) => !ended);
    const place = await placeOf(context);
    // Match by the share's label first, since its scope may no longer be in the store.
    const labelled = shares.filter(({ label }) => label === (asked.scope ?? `project:${asked.project}`));
    const id = labelled.length === 1 ? labelled[0]?.scope_id : (await requestedScope(place, asked)).scope_id;
    const ended = shares.find(({ scope_id }) => scope_id === id);
    if (!ended) throw new LerimError("wrong_state", "That is not shared. To see what is: lerim team");
    endShares(env, [ended.scope_id]);
    await syncShares(place.store, config, env);
    return { scope: ended.label, team_scope: ended.team_scope };
  },
});

/** The records that a share would send from its feed after sequence number `after`, and those that it keeps back. */
export async function previewOf(chosen: Share, after: number, context: Pick<Context, "env" | "store">): Promise<Preview> {
  const store = await context.store();
  const preview: Preview = { records: [], personal: [] };
  if (chosen.ended || !(await findScope(store, chosen.scope_id))) return preview;
  const shared = await sharedFor(store, chosen, context.env);
  for (let page = await nextOutgoing(store, shared, after); page; page = await nextOutgoing(store, shared, page.seq))
    preview.records.push(
      ...page.records.map(({ record_id, wording, evidence }) => ({
        record_id,
        body: wording.body,
        quotes: evidence.map(({ quote }) => quote),
      })),
    );
  const known = await readBases(store, chosen.scope_id);
  for (const record of await listRecords(store, { scopes: [chosen.scope_id], kinds: DURABLE_KINDS }, EVERY_ROW)) {
    if (!staysLocal(record)) continue;
    const base = await findBase(store, chosen.scope_id, record.record_id);
    if (!known.has(record.record_id) || isNowAboutSelf(record, await teamView(store, shared, record, base), base))
      preview.personal.push({ record_id: record.record_id, body: record.body });
  }
  return preview;
}

async function shareScope(
  place: Place,
  asked: ScopeRequest & { as?: string; conversations: boolean },
  membership: Membership,
): Promise<Share> {
  const { store } = place;
  const requested = await requestedScope(place, asked);
  const scope =
    "basis" in requested ? await findOrCreateProject(store, requested) : await saveScope(store, requested).then(() => requested);
  const { scope_id } = scope;
  const before = membership.shares.find((one) => one.scope_id === scope_id);
  const team_scope = before && !before.ended && !asked.as ? before.team_scope : teamScopeOf(scope, asked.as);
  const taken = membership.shares.find((one) => one.team_scope === team_scope && one.scope_id !== scope_id && !one.ended);
  if (taken)
    throw new LerimError("wrong_state", `${taken.label} is shared as ${team_scope} already. Choose another name with --as.`);
  const since = before?.team_scope === team_scope ? before.since : now();
  const chosen = { scope_id, label: describeScope(scope), team_scope, conversations: asked.conversations, since, ended: false };
  await progressWith(store, scope_id, teamOf(membership, chosen));
  if (!before || before.ended) await saveProgress(store, scope_id, { pulled: 0, pushed: 0 });
  return chosen;
}

async function shareRecords(store: Store, ids: string[], membership: Membership): Promise<Share> {
  const shares = new Set<Share>();
  for (const id of ids) shares.add(await shareRecord(store, id, membership));
  const [chosen] = shares;
  if (!chosen || shares.size > 1)
    throw new LerimError("usage", "Those records are in several scopes. Share those of one at a time.");
  return chosen;
}

async function shareRecord(store: Store, id: string, membership: Membership): Promise<Share> {
  const record = await requireRecord(store, id);
  const chosen = membership.shares.find(({ scope_id, ended }) => scope_id === record.scope_id && !ended);
  if (record.kind === "episode")
    throw new LerimError("wrong_state", "An episode sums up a conversation, and stays here. See: lerim share --help");
  if (!chosen) {
    const remedy = `Share that, or move the record to a shared project: lerim edit ${id} --project NAME`;
    throw new LerimError("wrong_state", `${id} is in ${record.scope_type}:${record.scope_label}, which is not shared. ${remedy}`);
  }
  await progressWith(store, chosen.scope_id, teamOf(membership, chosen));
  // A record that may be personal is sent only once a person has reviewed it. Sharing it by id counts as that review.
  if (record.reviewed_at === null && staysLocal(record))
    await applyChanges(store, [{ type: "update", id, set: { reviewed_at: now() }, reason: "Shared as it is now worded." }]);
  await markShared(store, chosen.scope_id, id);
  await feedRecord(store, chosen.scope_id, id);
  return chosen;
}

async function requestedScope(place: Place, asked: ScopeRequest): Promise<Scope | Project> {
  const scope = asked.scope || asked.project ? (await selectExactly(place, asked)).focus : await currentProject(place);
  if (scope) return scope;
  throw new LerimError("usage", "Run this in a project, name one, or give --in TYPE:NAME. See: lerim scope list");
}
