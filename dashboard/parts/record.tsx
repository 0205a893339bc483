import type { VNode } from "preact";
import { dormancyOf, type Evidence, isCurrent, type MemoryRecord, sessionCount } from "../../src/core/record.js";
import { capitalised, date, speakerName } from "../format.js";
import { link } from "../route.js";
import { Badge } from "./frame.js";
import { Words } from "./words.js";

export function Kind({ kind }: { kind: string }): VNode {
  return <span class={`kind ${kind}`}>{capitalised(kind)}</span>;
}

export function RecordFacts({ record, within }: { record: MemoryRecord; within?: string | null }): VNode {
  const sessions = sessionCount(record);
  return (
    <span class="facts">
      <Kind kind={record.kind} />
      {record.scope_id !== within && <span>{record.scope_label}</span>}
      <span>{date(record.said_at)}</span>
      {sessions > 1 && <span>{sessions} sessions</span>}
      {record.status === "suggested" && <Badge tone="warn">Suggested</Badge>}
      {record.status === "archived" ? <Badge>Archived</Badge> : record.valid_until && <Badge>Replaced</Badge>}
      {isCurrent(record) && dormancyOf(record) && <Badge>Not in force</Badge>}
      {record.conflicts_with.length > 0 && <Badge tone="bad">In conflict</Badge>}
      {record.stale && <Badge tone="warn">Stale</Badge>}
    </span>
  );
}

export function RecordRow({
  record,
  href = link("records", record.record_id),
  current,
}: {
  record: MemoryRecord;
  href?: string;
  current?: boolean;
}): VNode {
  return (
    <a class="row" href={href} aria-current={current ? "true" : undefined}>
      <span class="clamp">
        <Words text={record.body} />
      </span>
      <RecordFacts record={record} />
    </a>
  );
}

/** A quote, as a link to its turn in the transcript. */
export function Citation({ item }: { item: Omit<Evidence, "actor"> & { actor?: string; session_key: number } }): VNode {
  return (
    <a class="citation" href={link("sessions", item.session_key, { turn: item.turn })}>
      <span class="clamp">
        <Words text={item.quote} />
      </span>
      <small>
        {speakerName({ actor: item.speaker, ...item })} · {date(item.at)} · turn {item.turn}
      </small>
    </a>
  );
}
