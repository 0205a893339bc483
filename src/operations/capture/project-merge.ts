import * as z from "zod";
import type { Finding } from "../../connect/findings.js";
import { LerimError } from "../../core/errors.js";
import type { Project } from "../../core/project.js";
import { mergeOver, mergeProject, undoMerge } from "../../ingest/projects/merge.js";
import { indexProjects, openToOthers, planJoins, regroup } from "../../ingest/projects/regroup.js";
import { findProject, type Place } from "../../recall/selection.js";
import { listMerges, type Merge, type Moved } from "../../store/projects/merges.js";
import { assignUniqueLabels } from "../../store/projects/names.js";
import { listProjects } from "../../store/projects/projects.js";
import { runAndRollBack, type Store } from "../../store/store.js";
import type { Context } from "../framework/contract.js";
import { flag } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

export interface MergeRow {
  merge_id: string;
  /** The project that was merged, and the one that it went into. */
  from: { name: string; project_id: string; path: string };
  into: { name: string; project_id: string; path: string };
  merged_at: string;
  reason: string;
  sessions: number;
  records: number;
}

const MOST_SUGGESTED = 10;

export const projectMerge = operation({
  summary: "Make one project part of another, with its sessions and records. What both say is then served once.",
  access: "host",
  input: z.object({
    from: z.string().min(1).describe("The project to merge: its name, path or id"),
    into: z.string().min(1).describe("The project that stays"),
    dry_run: flag("Show what would move, and change nothing"),
  }),
  async run({ dry_run, ...asked }, context) {
    const place = await placeOf(context);
    const merge = async (store: Store): Promise<MergeRow> => {
      await indexProjects(store, place.config, place.env);
      const [from, into] = [
        await storedProject({ ...place, store }, asked.from),
        await storedProject({ ...place, store }, asked.into),
      ];
      if (from.scope_id === into.scope_id)
        throw new LerimError("usage", `${asked.from} and ${asked.into} are one project already.`);
      if ((await openToOthers(store, place.env))(from)) {
        const remedy = `Merge the other way, or first end that: lerim unshare ${from.label}, or lerim token revoke`;
        throw new LerimError("wrong_state", `${from.label} is shared with a team or named by a token. ${remedy}`);
      }
      const done = await mergeProject(store, from, into, "Merged by hand.");
      await assignUniqueLabels(store);
      return rowOf(store, done, done.moved);
    };
    return { dry_run, ...(await (dry_run ? runAndRollBack(place.store, merge) : place.store.transaction(merge))) };
  },
});

export const projectMerges = operation({
  summary: "List the merges of projects, Lerim's own among them, each with its reason.",
  access: "host",
  input: z.object({}),
  async run(_input, context) {
    const store = await context.store();
    const rows: MergeRow[] = [];
    for (const merge of await listMerges(store)) rows.push(await rowOf(store, merge, merge.moved));
    return { count: rows.length, rows };
  },
});

export const projectUnmerge = operation({
  summary: "Undo a merge of projects. Lerim does not join the two again by itself.",
  access: "host",
  input: z.object({
    merge: z.string().min(1).optional().describe("The merge's id, or the name or path of what was merged. Default: the last"),
  }),
  async run({ merge: wanted }, context) {
    return (await context.store()).transaction(async (store) => {
      const merge = (await listMerges(store)).find(
        ({ merge_id, project }) => !wanted || [merge_id, project.scope_id, project.label, project.name].includes(wanted),
      );
      if (!merge)
        throw new LerimError(
          "not_found",
          `There is no merge${wanted ? ` of "${wanted}"` : ""} to undo. See: lerim project merges`,
        );
      const later = await mergeOver(store, merge);
      if (later)
        throw new LerimError(
          "wrong_state",
          `It has been merged on since. Undo that first: lerim project unmerge ${later.merge_id}`,
        );
      const moved = await undoMerge(store, merge);
      await assignUniqueLabels(store);
      return { ...(await rowOf(store, merge, moved)) };
    });
  },
});

/** Findings for `lerim doctor`: pairs of projects that are, or may be, the same repository. */
export async function projectFindings(context: Context): Promise<Finding[]> {
  const { store, config, env } = await placeOf(context);
  const { sure, unsure } = await planJoins(store, config, env);
  const split = sure.slice(0, MOST_SUGGESTED).map(({ from, into, reason }): Finding => {
    const message = `The projects at ${from.name} and ${into.name} are one repository. ${reason}`;
    const fix = (): Promise<void> => regroup(store, config, env, true);
    return { code: "project_split", severity: "notice", message, remedy: "Run: lerim doctor --fix", fix };
  });
  const doubts = unsure.slice(0, MOST_SUGGESTED).map(({ from, into, reason }): Finding => {
    const message = `The projects ${from.label} (${from.name}) and ${into.label} (${into.name}) may be one repository. ${reason}`;
    const remedy = `If they are, run: lerim project merge ${from.scope_id} ${into.scope_id}`;
    return { code: "project_maybe_split", severity: "notice", message, remedy };
  });
  return [...split, ...doubts];
}

async function storedProject(place: Place, name: string): Promise<Project> {
  const [stored] = await listProjects(place.store, [(await findProject(place, name)).scope_id]);
  if (stored) return stored;
  throw new LerimError("not_found", `Nothing is stored for "${name}" yet. To make it a project, run: lerim project add FOLDER`);
}

async function rowOf(store: Store, { merge_id, scope_id, project, merged_at, reason }: Merge, moved: Moved): Promise<MergeRow> {
  const shown = async (id: string): Promise<MergeRow["from"]> => {
    const [{ label, name } = project] = await listProjects(store, [id]);
    return { name: label, project_id: id, path: name };
  };
  const counts = { sessions: moved.sessions.length, records: moved.records.length };
  return { merge_id, from: await shown(project.scope_id), into: await shown(scope_id), merged_at, reason, ...counts };
}
