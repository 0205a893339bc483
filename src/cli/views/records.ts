import { describePeriod, dormancyOf, type MemoryRecord, sessionCount } from "../../core/record.js";
import { describeApplies } from "../../core/records/applies.js";
import { plural } from "../../core/text.js";
import type { ResultOf } from "../../operations/framework/contract.js";
import type { Document } from "../../operations/recall/documents.js";
import type { search } from "../../operations/recall/search.js";
import type { why } from "../../operations/records/records.js";
import { bold, cell, cyan, day, dim, lines, minute, paragraph, yellow } from "../style.js";

export function recordView(record: MemoryRecord): string {
  const [best] = record.evidence;
  const sessions = sessionCount(record);
  const facts = [
    record.record_id,
    record.kind + (record.record_role === "general" ? "" : `/${record.record_role}`),
    `${record.scope_type}:${cell(record.scope_label)}`,
    best
      ? `${cell(record.origin === "note" ? `${record.source_name}'s note` : record.whose === "customer" ? "customer" : best.actor)}, ${day(record.valid_from)}`
      : record.origin === "agent"
        ? "proposed by an agent"
        : `added by ${record.origin === "import" ? "import" : "hand"}`,
    record.shared_by && `shared by ${cell(record.shared_by)} on ${day(record.shared_at)}`,
    record.applies && `applies: ${cell(describeApplies(record.applies), 200)}`,
    record.user_id && `for customer ${cell(record.user_id)}`,
    describePeriod(record),
    sessions > 1 && plural(sessions, "session"),
    standingOf(record),
  ];
  return lines(
    paragraph(record.kind === "episode" ? cell(record.title) : record.body, 2).replace(/^ /, cyan("•")),
    record.conflicts_with.length > 0 && paragraph(yellow(`May conflict with ${record.conflicts_with.join(", ")}`), 2),
    record.stale && paragraph(yellow(`Possibly stale: ${record.stale}`), 2),
    paragraph(dim(facts.filter(Boolean).join(" · ")), 2),
  );
}

export function recordsView({
  groups,
  count,
  total,
}: {
  groups: Record<string, MemoryRecord[]>;
  count: number;
  total: number;
}): string {
  if (total === 0) return "No records. Lerim learns them from your agents' sessions: lerim ingest";
  const sections = Object.entries(groups).map(([kind, rows]) =>
    lines(bold(`${kind[0]?.toUpperCase()}${kind.slice(1)}s`), ...rows.map(recordView)),
  );
  return [...sections, ...(count < total ? [dim(`${count} of ${total}. See more with --limit or --offset.`)] : [])].join("\n\n");
}

export function searchView({ rows, excerpts, scope, mode }: ResultOf<typeof search>): string {
  if (rows.length + excerpts.length === 0) {
    const wider = scope === "all" ? "" : " To search every project, add --scope all.";
    const reworded = mode === "keywords" ? " This search went by keywords alone, so try other words, or see: lerim status" : "";
    return `Nothing found.${wider}${reworded}`;
  }
  const passages = excerpts.map(({ text, speaker, whose, at, agent, scope_label, session_id, turn, superseded }) => {
    const source = [
      superseded && "since replaced",
      whose === "customer" || whose === "staff" ? whose : speaker,
      day(at),
      agent,
      cell(scope_label),
      `session ${cell(session_id)} turn ${turn}`,
    ]
      .filter(Boolean)
      .join(" · ");
    return lines(paragraph(cell(text, 400), 2).replace(/^ /, dim("›")), paragraph(dim(source), 2));
  });
  const sections = [
    rows.length > 0 && lines(bold("Records"), ...rows.map(recordView)),
    passages.length > 0 && lines(bold("From conversations"), ...passages),
  ];
  return sections.filter(Boolean).join("\n\n");
}

export function whyView({ record, sources, versions, feedback }: ResultOf<typeof why>): string {
  const said = sources.map(({ quote, actor, at, agent, session_id, source_gone, shared_by, turn: cited, turns }) => {
    const gone = source_gone ? " (the client has deleted its transcript)" : "";
    const around = turns
      .filter(({ speaker, turn }) => speaker !== "tool" || turn === cited)
      .map(({ turn, actor: who, text }) => {
        const line = `${turn} ${cell(who)}: ${turn === cited ? text.replace(quote, () => yellow(quote)) : cell(text, 240)}`;
        return paragraph(turn === cited ? line : dim(line), 4);
      });
    const shared = shared_by ? `, shared by ${cell(shared_by)}` : "";
    const alone = !turns.some(({ turn, text }) => turn === cited && text) && paragraph(yellow(quote), 4);
    return lines(
      "",
      `  ${bold(cell(actor))} ${minute(at)} in ${agent ? cell(agent) : "a"} session ${cell(session_id)}${gone}${shared}`,
      ...around,
      alone,
    );
  });
  return lines(
    recordView(record),
    "",
    bold(record.evidence.length > sources.length ? `Evidence (${sources.length} of ${record.evidence.length})` : "Evidence") +
      said.join("\n"),
    "",
    bold("History"),
    ...versions.map(
      (version) =>
        `  ${version.version_no}. ${minute(version.changed_at)} ${version.change_kind}${by(version.changed_by)}: ${cell(version.change_reason)}`,
    ),
    ...feedback.map(
      ({ created_at, signal, note, changed_by }) =>
        `  ${minute(created_at)} feedback${by(changed_by)}: ${signal}${note ? `, ${cell(note)}` : ""}`,
    ),
  );
}

export function documentView({ content, suggested_action }: Pick<Document, "content" | "suggested_action">): string {
  return (
    content.replace(/^#+ .*$/gm, (heading) => bold(heading)).replace(/\[rec_\w+\]$/gm, (id) => dim(id)) ||
    (suggested_action ?? "")
  );
}

function standingOf(record: MemoryRecord): string | null {
  if (record.superseded_by_record_id) return `replaced by ${record.superseded_by_record_id}`;
  return record.status === "active" ? dormancyOf(record) && `not served: ${dormancyOf(record)}` : record.status;
}

function by(name: string | null): string {
  return name ? ` by ${cell(name)}` : "";
}
