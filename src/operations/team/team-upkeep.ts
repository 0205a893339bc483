import type { Finding } from "../../connect/findings.js";
import { LerimError } from "../../core/errors.js";
import type { Marks } from "../../forget/marks.js";
import { endShares, readMembership, type Share } from "../../runtime/membership.js";
import type { Store } from "../../store/store.js";
import { findProgress } from "../../store/team/team.js";
import type { Synced } from "../../team/sync.js";
import type { Context } from "../framework/contract.js";

/** Syncs with the team, as the last step of another operation. Undefined on a machine that shares nothing. */
export async function syncIfSharing({ env, config, store }: Context): Promise<Synced[] | undefined> {
  if (!readMembership(env)?.shares.length) return undefined;
  return (await import("../../team/sync.js")).syncShares(await store(), config, env);
}

/** A finding for each shared scope whose last sync failed. It does not contact the server. */
export async function teamFindings(context: Context): Promise<Finding[]> {
  const failing = (message: string): Finding => ({
    code: "sync_failing",
    severity: "problem",
    message,
    remedy: "Once the cause is gone, run: lerim sync",
  });
  const findings: Finding[] = [];
  try {
    for (const { scope_id, label } of context.grant ? [] : (readMembership(context.env)?.shares ?? [])) {
      const progress = await findProgress(await context.store(), scope_id);
      if (progress?.error)
        findings.push(
          failing(`Team sync of ${label} is failing (last done: ${progress.synced_at ?? "never"}). ${progress.error}`),
        );
    }
  } catch (error) {
    if (!(error instanceof LerimError) || error.code !== "config_invalid") throw error;
    findings.push(failing(error.message));
  }
  return findings;
}

/** The team's part in one forgetting. */
export interface TeamForgetting {
  /** Adds the notices that tell the team what to forget. */
  mark(store: Store, marks: Marks): Promise<Marks>;
  /** Call after the rows are deleted. Syncs the notices, and returns notes on what happened to the team's copies. */
  finish(): Promise<string[]>;
}

export function teamForgetting(context: Context, dryRun: boolean): TeamForgetting {
  const shares = readMembership(context.env)?.shares ?? [];
  let notified: Share[] = [];
  let dropped: Share[] = [];
  return {
    async mark(store, marks) {
      const { noticesFor } = await import("../../team/notices.js");
      const notices = await noticesFor(store, marks, shares, context.env);
      notified = shares.filter(({ scope_id }) => notices.some((notice) => notice.scope_id === scope_id));
      dropped = shares.filter(
        ({ scope_id, ended }) => !ended && marks.tombstones.some(({ kind, hash }) => kind === "scope" && hash === scope_id),
      );
      if (!dryRun && dropped.length > 0)
        endShares(
          context.env,
          dropped.map(({ scope_id }) => scope_id),
        );
      // With a read-only token no notice is saved, so that a later token with write access does not erase the team's copy.
      const readOnlyScopes = new Set<string>();
      for (const { scope_id } of notified)
        if ((await findProgress(store, scope_id))?.writable === 0) readOnlyScopes.add(scope_id);
      return { ...marks, tombstones: [...marks.tombstones, ...notices.filter(({ scope_id }) => !readOnlyScopes.has(scope_id))] };
    },
    async finish() {
      if (!dryRun && notified.length > 0) await syncIfSharing(context);
      const notes = dropped.map(({ label }) => `The team keeps its records of ${label}, and this machine stops sharing it.`);
      for (const { scope_id, team_scope } of notified) {
        const progress = await findProgress(await context.store(), scope_id);
        if (progress?.writable === 0) notes.push(`Your token only reads ${team_scope}, so the team keeps its copy.`);
        else if (dryRun) notes.push(`Everybody who shares ${team_scope} would forget it too.`);
        else if (progress?.error) notes.push(`The team still has it, until a sync succeeds. ${progress.error}`);
        else notes.push("The team's server has forgotten it too, and teammates will at their next sync.");
      }
      return notes;
    },
  };
}
