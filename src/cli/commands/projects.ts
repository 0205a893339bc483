import { plural } from "../../core/text.js";
import { type MergeRow, projectMerge, projectMerges, projectUnmerge } from "../../operations/capture/project-merge.js";
import { type ProjectRow, projectAdd, projectExclude, projectList, projectRemove } from "../../operations/capture/projects.js";
import { bind, type Commands } from "../bind.js";
import { cell, table } from "../style.js";

export const commands: Commands = {
  project(command) {
    bind(command.command("add"), "<path>", projectAdd, { view: ({ name, path }) => `Added the project ${name} at ${path}.` });
    bind(command.command("list"), "", projectList, { view: projectsView });
    bind(command.command("remove"), "<name>", projectRemove, {
      view: ({ name }) => `Removed ${name} from the added projects. Its records stay.`,
    });
    bind(command.command("merge"), "<from> <into>", projectMerge, {
      view: (merge) =>
        merge.dry_run
          ? `Would move ${contents(merge)} from ${cell(merge.from.name)} into ${cell(merge.into.name)}.`
          : `Moved ${contents(merge)} from ${cell(merge.from.name)} into ${cell(merge.into.name)}. To undo: lerim project unmerge ${merge.merge_id}`,
    });
    bind(command.command("merges"), "", projectMerges, { view: ({ rows }) => mergesView(rows) });
    bind(command.command("unmerge"), "[merge]", projectUnmerge, {
      view: (merge) => `${cell(merge.from.name)} is a project of its own again, with ${contents(merge)}.`,
    });
    bind(command.command("exclude"), "<project>", projectExclude, {
      view: ({ path, excluded }) => `Sessions in ${path} ${excluded ? "will not be captured" : "will be captured again"}.`,
    });
  },
};

function contents({ sessions, records }: MergeRow): string {
  return `${plural(sessions, "session")} and ${plural(records, "record")}`;
}

function mergesView(merges: MergeRow[]): string {
  if (merges.length === 0) return "No projects have been merged.";
  const rows = merges.map(({ merge_id, from, into, sessions, reason }) => [
    merge_id,
    cell(from.path),
    cell(into.name),
    sessions,
    reason,
  ]);
  return table(["Merge", "From", "Into", "Sessions", "Why"], rows);
}

function projectsView(projects: ProjectRow[]): string {
  if (projects.length === 0) return "No projects yet. They are found in your sessions by: lerim ingest";
  const notes = ({ registered, excluded, exists, type }: ProjectRow): string =>
    [registered && "added", type === "custom" && "traces", excluded && "excluded", !exists && "not on this machine"]
      .filter(Boolean)
      .join(", ");
  const rows = projects.map((project) => [
    cell(project.name),
    project.served_record_count,
    project.source_profile,
    cell(project.path),
    notes(project),
  ]);
  return table(["Project", "Records", "Profile", "Path", ""], rows);
}
