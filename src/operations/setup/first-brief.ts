import { DURABLE_KINDS } from "../../core/record.js";
import { buildBrief } from "../../recall/brief.js";
import { currentProject, type Place, selectForRecall } from "../../recall/selection.js";
import { tallyUnread } from "../../store/readings.js";
import { countRecords } from "../../store/records/records.js";
import { tallySessions } from "../../store/sessions/sessions.js";

/** A summary of what `lerim init` captured and learnt. */
export interface InitSummary {
  sessions: number;
  projects: number;
  records: number;
  /** The project that the person is in, or failing that the one with the most sessions. Null if there is none. */
  project: { project_id: string; name: string; brief: string; unread_sessions: number } | null;
}

export async function initSummaryOf(place: Place): Promise<InitSummary> {
  const { store, config } = place;
  const tallies = await tallySessions(store, {});
  const counts = new Map<string, number>();
  for (const { scope_id, count } of tallies)
    if (scope_id.startsWith("proj_")) counts.set(scope_id, (counts.get(scope_id) ?? 0) + count);
  const here = (await currentProject(place))?.scope_id ?? "";
  const project_id = counts.has(here) ? here : [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
  const selection = project_id && (await selectForRecall(place, { project: project_id }));
  return {
    sessions: tallies.reduce((sum, { count }) => sum + count, 0),
    projects: counts.size,
    records: await countRecords(store, { kinds: DURABLE_KINDS }),
    project: selection
      ? {
          project_id,
          name: selection.focus?.label ?? "",
          brief: (await buildBrief(store, selection, config.settings.brief.max_chars)).text,
          unread_sessions: (await tallyUnread(store, [project_id])).get(project_id) ?? 0,
        }
      : null,
  };
}
