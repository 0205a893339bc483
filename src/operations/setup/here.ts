import * as z from "zod";
import { DURABLE_KINDS } from "../../core/record.js";
import { plural } from "../../core/text.js";
import { buildBrief } from "../../recall/brief.js";
import { selectForRecall } from "../../recall/selection.js";
import { pausedSince } from "../../runtime/pause.js";
import { hasStore } from "../../store/open.js";
import { tallyUnread } from "../../store/readings.js";
import { countRecords } from "../../store/records/records.js";
import { everConnected } from "../../store/sessions/connections.js";
import { tallySessions } from "../../store/sessions/sessions.js";
import { operation, placeOf } from "../framework/operation.js";
import { countQueues } from "../records/review.js";

export interface NextStep {
  /** What to type: in the shell, or for a slash command in the agent. */
  command: string;
  reason: string;
}

export const here = operation({
  summary: "Show what is known of the current project, and what to do next.",
  access: "host",
  input: z.object({}),
  async run(_input, context) {
    const { config, env } = context;
    const setUp: NextStep = { command: "lerim init", reason: "Find your agents, learn from their history and connect them" };
    const nothing = { project: null, sessions: 0, records: 0, unread_sessions: 0, brief: "" };
    // Opening the store would create it, which this read-only command must not do.
    if (!hasStore(config)) return { ...nothing, next: [setUp] };
    const place = await placeOf(context);
    const { store } = place;
    const selection = await selectForRecall(place, {});
    const scopes = selection.focus && [selection.focus.scope_id];
    const sessions = (await tallySessions(store, { scopes })).reduce((sum, { count }) => sum + count, 0);
    const unread = [...(await tallyUnread(store, scopes)).values()].reduce((sum, count) => sum + count, 0);
    const waiting = Object.values(await countQueues(store, scopes)).reduce((sum, count) => sum + count, 0);
    const records = await countRecords(store, { scopes, kinds: DURABLE_KINDS });
    const steps: [isDue: boolean, step: NextStep][] = [
      [pausedSince(env) !== undefined, { command: "lerim resume", reason: "Capture and injection are paused" }],
      [!(await everConnected(store)), setUp],
      [!scopes, { command: "lerim project list", reason: "This folder is in no project. Run lerim in one to see its brief" }],
      [scopes !== undefined && sessions === 0, { command: "lerim ingest", reason: "No conversation here has been captured yet" }],
      [
        scopes !== undefined && unread > 0,
        {
          command: "/lerim-learn",
          reason: `Type it in your agent (in Codex, $lerim-learn), to have ${plural(unread, "unread session")} read`,
        },
      ],
      [
        waiting > 0,
        { command: "lerim review", reason: `Settle the ${waiting} that ${waiting === 1 ? "waits" : "wait"} for you` },
      ],
      [sessions + records > 0, { command: "lerim search WORDS", reason: "Find a record or a past conversation" }],
    ];
    return {
      project: selection.focus?.label ?? null,
      ...{ sessions, records, unread_sessions: unread },
      brief: scopes ? (await buildBrief(store, selection, config.settings.brief.max_chars)).text : "",
      next: steps.flatMap(([isDue, step]) => (isDue ? step : [])),
    };
  },
});
