import { existsSync, statSync } from "node:fs";
import * as z from "zod";
import type { Config, RegisteredProject } from "../../core/config/config.js";
import { findProfile } from "../../core/config/find-profile.js";
import { DEFAULT_PROFILE } from "../../core/config/profile.js";
import { resolvePath } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { locateProject } from "../../core/project.js";
import { repositoryIdentifiers } from "../../core/projects/exclusion.js";
import { canonicalFolder, contains, folderKey } from "../../core/projects/folders.js";
import { usualRemote } from "../../core/projects/remote.js";
import { scopeOf } from "../../core/scope.js";
import { regroup } from "../../ingest/projects/regroup.js";
import { findProject, type Place } from "../../recall/selection.js";
import { editConfig, type Setting } from "../../runtime/config-edit.js";
import { append } from "../../sources/files.js";
import { listProjects, resolveProject } from "../../store/projects/projects.js";
import { findOrCreateProject } from "../../store/projects/settle.js";
import { type RecordTally, tallyRecords } from "../../store/records/records.js";
import { clearPassedOver } from "../../store/sessions/connections.js";
import { choice, flag } from "../framework/inputs.js";
import { call, operation, placeOf } from "../framework/operation.js";
import { maySee } from "../framework/permit.js";

export interface RecordCounts {
  record_count: number;
  /** Active records other than episodes, which only summarise a session. */
  active_record_count: number;
  /** Active records that can be served now: neither outside their period nor overridden. */
  served_record_count: number;
  suggested_record_count: number;
  episode_count: number;
  archived_record_count: number;
  total_record_count: number;
}

export interface ProjectRow extends RecordCounts {
  name: string;
  project_id: string;
  path: string;
  type: "supported" | "custom";
  source_profile: string;
  exists: boolean;
  /** The project was added with `lerim project add`, rather than only discovered in a session. */
  registered: boolean;
  excluded: boolean;
}

export const projectAdd = operation({
  summary: "Name a project, set its profile, or make a plain folder one. Repositories need no adding.",
  access: "host",
  input: z.object({
    path: z.string().describe("The project's folder"),
    type: choice(["supported", "custom"]).default("supported").describe("custom for a folder of trace files"),
    source_profile: z.string().optional().describe("The profile that steers extraction in it"),
  }),
  async run({ path: typed, type, source_profile }, context) {
    const { config, env } = context;
    const path = canonicalFolder(resolvePath(env, typed));
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw new LerimError("not_found", `${path} is not a folder. Give the path of one that exists.`);
    }
    const profile = source_profile && findProfile(source_profile, config).id;
    const name = nameFor(path, config);
    const store = await context.store();
    const settings: Setting[] = [
      ["projects", name, path],
      ["project_types", name, type],
    ];
    editConfig(config, profile ? [...settings, ["project_profiles", name, profile]] : settings);
    const located = locateProject({ cwd: path }, { ...config, projects: [{ name, path, type, profile }] }, env);
    const project = located && (await findOrCreateProject(store, located));
    await regroup(store, config, env);
    return { name, project_id: project?.scope_id, path, type, source_profile: profile ?? DEFAULT_PROFILE };
  },
});

export const projectList = operation({
  summary: "List the projects that were added or found in sessions.",
  access: "read",
  scopeSafe: true,
  hostPaths: { name: "text", path: "path" },
  input: z.object({}),
  run: async (_input, context) => projectRows(await placeOf(context)),
});

export const projectRemove = operation({
  summary: "Undo project add. The records stay.",
  access: "host",
  input: z.object({ name: z.string().describe("The project's name or path") }),
  async run({ name }, { config, env }) {
    const path = canonicalFolder(resolvePath(env, name));
    const project = config.projects.find((one) => one.name === name) ?? config.projects.find((one) => one.path === path);
    if (!project) {
      throw new LerimError(
        "not_found",
        `No project called "${name}" was added. To stop capturing one that was found, run: lerim project exclude`,
      );
    }
    editConfig(
      config,
      ["projects", "project_types", "project_profiles"].map((table): Setting => [table, project.name, undefined]),
    );
    return { name: project.name, path: project.path, removed: true };
  },
});

export const projectRemoveByName = operation({
  summary: "Undo project add, by the project's name. The records stay.",
  access: "write",
  adminOnly: true,
  input: z.object({ name: z.string().describe("The project's name") }),
  async run({ name }, context) {
    if (context.config.projects.some((project) => project.name === name)) return call(projectRemove, { name }, context);
    throw new LerimError("not_found", `No project called "${name}" was added. See: lerim project list`);
  },
});

export const projectExclude = operation({
  summary: "Never capture sessions from a folder, or from a project and its clones. What was stored before stays.",
  access: "host",
  input: z.object({ project: z.string().describe("A project's name, or any folder"), undo: flag("Capture it again") }),
  async run({ project, undo }, context) {
    const place = await placeOf(context);
    const typed = resolvePath(context.env, project);
    const path = /[\\/]/.test(project) || existsSync(typed) ? canonicalFolder(typed) : (await findProject(place, project)).name;
    const others = context.config.excluded.filter((folder) => folderKey(folder) !== folderKey(path));
    // Save the repository's identifiers with the exclusion, so that its clones stay excluded after this folder is deleted.
    const stored = (await listProjects(place.store)).find(({ name }) => name === path)?.remote;
    const signs = undo
      ? []
      : existsSync(path)
        ? repositoryIdentifiers(path, context.env.home)
        : stored
          ? [usualRemote(stored)]
          : [];
    editConfig(context.config, [
      ["capture", "exclude", undo ? others : [...others, path]],
      ["capture.excluded_repositories", path, signs.length > 0 ? signs : undefined],
    ]);
    if (undo) await clearPassedOver(place.store);
    return { path, excluded: !undo };
  },
});

export async function projectRows({ store, config, env, grant }: Place): Promise<ProjectRow[]> {
  const [known, tallies] = [await listProjects(store), await tallyRecords(store, {})];
  const added = new Map<string, RegisteredProject>();
  for (const entry of config.projects) {
    const located = locateProject({ cwd: entry.path }, config, env);
    if (located) added.set((await resolveProject(store, located)).project.scope_id, entry);
  }
  const talliesOf = new Map<string, RecordTally[]>();
  for (const tally of tallies) append(talliesOf, tally.scope_id, tally);
  const found = known.filter(({ scope_id }) => !added.has(scope_id));
  const plain = found.map(
    ({ scope_id, name, label }) => [scope_id, { name: label, path: name, type: "supported", profile: undefined }] as const,
  );
  const visible = [...added, ...plain].filter(([id]) => maySee({ grant }, id));
  return visible.map(([project_id, { name, path, type, profile }]) => ({
    name,
    project_id,
    path,
    type,
    source_profile: profile ?? DEFAULT_PROFILE,
    exists: existsSync(path),
    registered: added.has(project_id),
    excluded: config.excluded.some((folder) => contains(folder, path)),
    ...recordCounts(talliesOf.get(project_id) ?? []),
  }));
}

export function recordCounts(tallies: RecordTally[]): RecordCounts {
  const open = (wanted: string, among = tallies): number =>
    among.reduce((all, { status, count, ended }) => all + (status === wanted ? count - ended : 0), 0);
  const sum = (among: RecordTally[]): number => among.reduce((all, { count }) => all + count, 0);
  const [total, counted] = [sum(tallies), tallies.filter(({ kind }) => kind !== "episode")];
  return {
    record_count: open("active"),
    active_record_count: open("active", counted),
    served_record_count: open("active", counted) - tallies.reduce((all, { dormant }) => all + dormant, 0),
    episode_count: total - sum(counted),
    suggested_record_count: open("suggested"),
    archived_record_count: sum(counted) - open("active", counted) - open("suggested", counted),
    total_record_count: total,
  };
}

/** A project's name in the config: its existing one, or the folder's name, with part of its id appended if that is taken. */
function nameFor(path: string, { projects }: Config): string {
  const { label, scope_id } = scopeOf("project", path);
  const taken = projects.some(({ name }) => name === label);
  return projects.find((project) => project.path === path)?.name ?? (taken ? `${label}-${scope_id.slice(5, 11)}` : label);
}
