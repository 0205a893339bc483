import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError, messageOf } from "../core/errors.js";
import { scopeOf } from "../core/scope.js";
import { now } from "../core/time.js";
import { finishForgetting } from "../forget/forget.js";
import { changeShares, readMembership, type Share } from "../runtime/membership.js";
import { withLock } from "../store/queue/locks.js";
import { findScope } from "../store/scopes.js";
import type { Store } from "../store/store.js";
import { countNotices } from "../store/team/feeds.js";
import {
  findProgress,
  markSessionSent,
  markShared,
  progressWith,
  saveBase,
  saveProgress,
  sendAgain,
  type TeamProgress,
  unsentSessions,
} from "../store/team/team.js";
import { callTeam, type Server } from "./client.js";
import { nextTurns } from "./conversations.js";
import { type Push, pullReply, pushReply } from "./format.js";
import { baseOf } from "./merge.js";
import { nextOutgoing, type Shared } from "./outbox.js";
import { pathScrubber } from "./paths.js";
import { takePage } from "./pull.js";

/** How many times a push is tried. The server refuses it whenever a teammate has forgotten something since the last pull. */
const MOST_TRIES = 5;

export interface Synced {
  scope: string;
  team_scope: string;
  /** The numbers of new or changed records. */
  sent: number;
  received: number;
  /** The number of records removed here because the team has forgotten them. */
  forgotten: number;
  conversations_sent: number;
  /** The ids of records that the server refused, because it has forgotten them or holds them in another scope. */
  refused: string[];
  error: string | null;
}

interface Run extends Shared {
  store: Store;
  env: Environment;
  server: Server;
  report: Synced;
}

/** Exchanges changes with the team for every shared scope. A failure is saved, and the next sync resumes from there. */
export function syncShares(store: Store, config: Config, env: Environment, full = false): Promise<Synced[]> {
  return withLock(store, "team", async () => {
    const membership = readMembership(env);
    if (!membership) return [];
    const reports: Synced[] = [];
    let outage: LerimError | undefined;
    for (const share of membership.shares) {
      const { scope_id, label, team_scope } = share;
      const report: Synced = {
        scope: label,
        team_scope,
        sent: 0,
        received: 0,
        forgotten: 0,
        conversations_sent: 0,
        refused: [],
        error: null,
      };
      await progressWith(store, scope_id, teamOf(membership, share));
      try {
        if (outage && (await needsSync(store, share))) throw outage;
        await syncShare({ ...(await sharedFor(store, share, env)), store, env, server: membership, report }, full);
        await saveProgress(store, scope_id, { synced_at: now(), error: null });
      } catch (error) {
        if (error instanceof LerimError && error.code === "team_unavailable") outage = error;
        report.error = messageOf(error);
        await saveProgress(store, scope_id, { error: report.error });
      }
      if (!share.ended || report.error) reports.push(report);
    }
    await finishForgetting(store, config);
    return reports;
  });
}

export function teamOf({ url }: Server, { team_scope }: Share): string {
  return `${url} ${team_scope}`;
}

/** How many of this machine's forget notices have not been sent to the team yet. */
export async function unsentNotices(store: Store, { scope_id, since }: Share): Promise<number> {
  const progress = await findProgress(store, scope_id);
  return progress?.writable === 0 ? 0 : countNotices(store, scope_id, progress?.pushed ?? 0, since);
}

export async function sharedFor(store: Store, share: Share, env: Environment): Promise<Shared> {
  const stored = await findScope(store, share.scope_id);
  if (!stored && !share.ended)
    throw new LerimError(
      "not_found",
      `${share.label} is no longer in the store. Run lerim share for it again, or lerim unshare.`,
    );
  const scope = stored ?? { ...scopeOf("workspace", share.label), scope_id: share.scope_id };
  return { scope, share, scrub: await pathScrubber(store, scope, env) };
}

async function needsSync(store: Store, share: Share): Promise<boolean> {
  return !share.ended || (await unsentNotices(store, share)) > 0;
}

async function syncShare(run: Run, full: boolean): Promise<void> {
  const { store, share, env } = run;
  const { scope_id } = share;
  if (share.ended) {
    if (await needsSync(store, share)) await pushChanges(run);
    return changeShares(env, (shares) => shares.filter((one) => one.scope_id !== scope_id || !one.ended));
  }
  if (full)
    await store.transaction((writing) => sendAgain(writing, scope_id).then(() => saveProgress(writing, scope_id, { pulled: 0 })));
  await pull(run);
  if (!(await progressOf(run)).writable) return;
  const pushed = await pushChanges(run);
  if (share.conversations) await pushConversations(run);
  // The server may have merged or superseded what it was sent.
  if (pushed) await pull(run);
}

async function pull(run: Run): Promise<void> {
  for (let more = true; more; ) {
    const asked = await addressOf(run);
    const page = await callTeam(run.server, "teamPull", asked, pullReply);
    const { received, forgotten } = await takePage(run.store, run, page);
    run.report.received += received;
    run.report.forgotten += forgotten;
    more = page.more && (page.restarted || page.cursor.seq > asked.cursor.seq);
  }
}

/** Pushes the scope's pending changes, and returns whether there were any. */
async function pushChanges(run: Run): Promise<boolean> {
  const { scope_id } = run.scope;
  let any = false;
  for (;;) {
    const { pushed } = await progressOf(run);
    const outgoing = await push(run, () =>
      run.store.transaction(async (writing) => {
        const next = await nextOutgoing(writing, run, pushed);
        // Mark the records as shared before sending: the team may get them even if the reply is lost, so forgetting one later
        // must send a notice.
        for (const { record_id } of next?.records ?? []) await markShared(writing, scope_id, record_id);
        return next;
      }),
    );
    if (!outgoing) return any;
    any ||= !isEmpty(outgoing);
    run.report.sent += outgoing.records.length;
    await run.store.transaction(async (writing) => {
      for (const record of outgoing.records) await saveBase(writing, scope_id, record.record_id, JSON.stringify(baseOf(record)));
      for (const id of outgoing.left) await saveBase(writing, scope_id, id, null);
      await saveProgress(writing, scope_id, { pushed: outgoing.seq });
    });
  }
}

async function pushConversations(run: Run): Promise<void> {
  const { store, scrub } = run;
  for (const session of await unsentSessions(store, run.scope.scope_id)) {
    let sent = session.sent ?? 0;
    for (let more = true; more; ) {
      const page = await push(run, async () => ({ conversation: await nextTurns(store, session, sent, scrub) }));
      const last = page?.conversation.turns.at(-1);
      [sent, more] = [last?.turn ?? sent, last !== undefined];
    }
    await markSessionSent(store, session.key, session.content_hash, sent);
    run.report.conversations_sent += 1;
  }
}

/** Sends the result of `prepare`. If the team has forgotten something meanwhile, pulls its notices and prepares again. */
async function push<Part extends Partial<Push>>(run: Run, prepare: () => Promise<Part | undefined>): Promise<Part | undefined> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const part = await prepare();
    if (!part || isEmpty(part)) return part;
    const { behind, refused } = await callTeam(run.server, "teamPush", { ...part, ...(await addressOf(run)) }, pushReply);
    run.report.refused.push(...refused);
    if (!behind || run.share.ended) return part;
    await pull(run);
  }
  throw new LerimError("wrong_state", "The team kept forgetting things during the push. Try again: lerim sync");
}

function isEmpty({ notices, records, left, conversation }: Partial<Push>): boolean {
  return [notices, records, left, conversation?.turns].every((items) => !items?.length);
}

/** The scope and cursor for a request. Throws if the person has unshared the scope during the sync. */
async function addressOf(run: Run): Promise<Pick<Push, "scope" | "cursor">> {
  const { scope_id, ended, label, team_scope } = run.share;
  if (!readMembership(run.env)?.shares.some((one) => one.scope_id === scope_id && one.ended === ended))
    throw new LerimError("wrong_state", `What is shared of ${label} changed during the sync. Try again: lerim sync`);
  const { epoch, pulled } = await progressOf(run);
  return { scope: team_scope, cursor: { epoch, seq: pulled } };
}

function progressOf({ store, server, share }: Run): Promise<TeamProgress> {
  return progressWith(store, share.scope_id, teamOf(server, share));
}
