import { existsSync } from "node:fs";
import type { Config, RegisteredProject } from "../../core/config/config.js";
import { findProfile } from "../../core/config/find-profile.js";
import { DEFAULT_PROFILE } from "../../core/config/profile.js";
import { withCustomer } from "../../core/customer.js";
import type { Environment } from "../../core/environment.js";
import { digest } from "../../core/hash.js";
import { locateProject } from "../../core/project.js";
import { isExcluded } from "../../core/projects/exclusion.js";
import { contains } from "../../core/projects/folders.js";
import { cleanText } from "../../core/redaction/sanitise.js";
import type { Session } from "../../core/session.js";
import type { ParseResult } from "../../sources/source.js";
import { TRACE_FOLDERS, traceFolders } from "../../sources/traces/folders.js";
import { optionsOf } from "../../sources/traces/read.js";
import { findOrCreateProject } from "../../store/projects/settle.js";
import { enqueue } from "../../store/queue/jobs.js";
import { saveSighting } from "../../store/sessions/connections.js";
import { findSessionHeader } from "../../store/sessions/sessions.js";
import type { Store } from "../../store/store.js";
import { isOutsideWindow, markSeen } from "../capture/admit.js";
import { capture, contentHash } from "../capture/capture.js";
import type { ConnectedSource } from "../capture/connected-sources.js";
import type { Found } from "../capture/discover.js";
import { maskedFor } from "../capture/masking.js";
import type { IngestPlan } from "../plan.js";
import type { IngestReport } from "../report.js";
import { withOwnId } from "./own-id.js";

/** One source for all the registered trace folders (projects of type `custom`), or none if there are no such folders. */
export function traceFolderSources(config: Config): ConnectedSource[] {
  const roots = config.projects.filter(({ type }) => type === "custom").map(({ path }) => path);
  const optionsFor = (path: string) => optionsOf(findProfile(folderOf(path, config)?.profile ?? DEFAULT_PROFILE, config));
  return roots.length > 0 ? [{ source: traceFolders(optionsFor, config.dataDir), roots }] : [];
}

/** Stores and queues every session of one file in one transaction. Their project is the trace folder, whatever their `cwd`. */
export async function admitTraceFile(
  store: Store,
  found: Found,
  reading: ParseResult,
  plan: IngestPlan,
  report: IngestReport,
): Promise<void> {
  const { ref } = found;
  const folder = folderOf(ref.path, plan.config);
  const project = folder && projectOf(folder, plan.config, plan.env);
  const all = [reading.session ?? [], reading.others ?? []].flat();
  const sessions = project ? all.filter((session) => !isOutsideWindow(session, plan)) : [];
  const queue = (run_id: string) =>
    report.queued.push({ run_id, agent: TRACE_FOLDERS, cwd: folder?.path ?? null, unscoped: false });
  const runIdOf = (session: Session) => (session === all[0] ? ref.id : `${ref.id}_${digest(session.id)}`);
  if (!project) report.excluded += all.length;
  if (plan.dryRun) return sessions.map(runIdOf).forEach(queue);
  if (!project || all.length === 0) return markSeen(store, found);

  await store.transaction(async (writing) => {
    const { scope_id } = await findOrCreateProject(writing, project);
    const placement = {
      scope_id,
      agent: TRACE_FOLDERS,
      profile: folder.profile ?? DEFAULT_PROFILE,
      source_path: cleanText(ref.path),
      forks: false,
    };
    let session_key = found.key;
    for (const session of sessions) {
      const masked = maskedFor(
        placement.profile,
        withCustomer(session, findProfile(placement.profile, plan.config)),
        plan.config,
      );
      const { key, extracted } = await capture(
        writing,
        await withOwnId(writing, await withFreeId(writing, masked, scope_id, placement.source_path), scope_id, TRACE_FOLDERS),
        placement,
      );
      session_key ??= key;
      if (key === null || (extracted && !plan.force && !plan.runId && !found.unread)) report.unchanged += 1;
      else {
        await enqueue(writing, {
          agent: TRACE_FOLDERS,
          run_id: runIdOf(session),
          session_key: key,
          start_time: session.startedAt ?? ref.modifiedAt,
        });
        queue(runIdOf(session));
      }
    }
    // If `since` or `until` left some sessions out, the file is not marked as seen, so that it is read again.
    if (sessions.length === all.length)
      await saveSighting(writing, { agent: TRACE_FOLDERS, ref_id: ref.id, fingerprint: ref.fingerprint, session_key });
  });
}

function folderOf(path: string, { projects }: Config): RegisteredProject | undefined {
  return projects
    .filter((folder) => folder.type === "custom" && contains(folder.path, path))
    .sort((a, b) => b.path.length - a.path.length)[0];
}

function projectOf({ path }: RegisteredProject, config: Config, env: Environment): ReturnType<typeof locateProject> {
  const project = locateProject({ cwd: path }, config, env);
  return isExcluded(path, project, config) ? undefined : project;
}

/** Two files may give one id to different conversations, and neither may overwrite the other. */
async function withFreeId(store: Store, session: Session, scope: string, path: string): Promise<Session> {
  const known = await findSessionHeader(store, { scopes: [scope], agent: TRACE_FOLDERS, sessionId: session.id });
  const elsewhere = known?.source_path && known.source_path !== path && existsSync(known.source_path);
  return elsewhere && known.content_hash !== contentHash(session)
    ? { ...session, id: `${session.id}_${digest(path).slice(0, 8)}` }
    : session;
}
