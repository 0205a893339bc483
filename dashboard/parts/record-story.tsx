import type { ComponentChildren, VNode } from "preact";
import { describePeriod, dormancyOf, isCurrent, type MemoryRecord } from "../../src/core/record.js";
import { describeApplies } from "../../src/core/records/applies.js";
import { shorten } from "../../src/core/text.js";
import { type Result, useOperation } from "../api.js";
import { date } from "../format.js";
import { link } from "../route.js";
import { ForWriters } from "./access.js";
import { Button } from "./controls.js";
import { correct } from "./correct.js";
import { EditButton } from "./edit.js";
import { Evidence } from "./evidence.js";
import { ForgetButton } from "./forget.js";
import { Loaded } from "./frame.js";
import { RecordFacts } from "./record.js";
import { Verdict } from "./verdict.js";
import { Words } from "./words.js";

type Version = Result<"recordStory">["versions"][number];

export function RecordStory({ id: record_id, leaveTo }: { id: string; leaveTo: string }): VNode {
  return (
    <Loaded from={useOperation("recordStory", { record_id })}>
      {(story) => {
        const { record, successor, rivals, versions } = story;
        const standing = versions.filter(
          (one) => one.undoes === null && !versions.some(({ undoes }) => undoes === one.version_no),
        );
        return (
          <article class="story">
            <RecordFacts record={record} />
            <h2 class="statement">
              <Words text={record.body} />
            </h2>
            {record.why && !record.body.includes(record.why) && (
              <p class="muted">
                Why: <Words text={record.why} />
              </p>
            )}
            {record.applies && <p class="muted">Applies: {describeApplies(record.applies)}</p>}
            {describePeriod(record) && <p class="muted">In force {describePeriod(record)}.</p>}
            {isCurrent(record) && record.overridden_by && (
              <p class="callout">
                Not served just now. It gives way to <a href={link("records", record.overridden_by)}>a record with a period</a>.
              </p>
            )}
            {record.stale && <p class="callout">Possibly stale: {record.stale}.</p>}
            {successor && (
              <p class="callout">
                No longer served. It gave way to <Mention record={successor} />
              </p>
            )}
            {rivals.map((rival) => (
              <p class="callout" key={rival.record_id}>
                May conflict with <Mention record={rival} />
              </p>
            ))}
            <ForWriters>
              <div class="actions">
                {(record.status === "archived" || !record.valid_until) && (
                  <Verdict
                    key={`accept ${versions.length}`}
                    input={{ verdict: "accept", record_id }}
                    previewed={record.status !== "active"}
                    {...(record.status === "archived"
                      ? { label: "Restore", said: "Restored." }
                      : { label: "Confirm", said: "Confirmed.", hotkey: "c" })}
                  />
                )}
                <EditButton record={record} />
                {record.status !== "archived" && (
                  <Verdict
                    key={`reject ${versions.length}`}
                    input={{ verdict: "reject", record_id }}
                    previewed={story.replaced.length > 0 || record.overrides !== null}
                    label="Mark wrong"
                    said="Marked wrong. It is no longer served."
                    hotkey="w"
                  />
                )}
                {standing.length > 1 && (
                  <Button onPress={() => correct("undo", { record_id }, { said: "Undone." })}>
                    {successor && handoverIn(versions) === standing.at(-1) ? "Serve it again" : "Undo last change"}
                  </Button>
                )}
                <ForgetButton noun="record" what={{ record: record_id }} leaveTo={leaveTo} />
              </div>
            </ForWriters>
            <h3>Evidence</h3>
            <Evidence sources={story.sources} />
            <h3>Timeline</h3>
            <Timeline {...story} />
            <small class="muted">
              <code>{record_id}</code> · {isCurrent(record) && !dormancyOf(record) ? "served to agents" : "not served"} ·
              confidence {record.confidence.toFixed(2)}
            </small>
          </article>
        );
      }}
    </Loaded>
  );
}

/** The latest version that changed `superseded_by_record_id`. */
function handoverIn(versions: Version[]): Version | undefined {
  return versions.findLast((one, at) => one.superseded_by_record_id !== (versions[at - 1]?.superseded_by_record_id ?? null));
}

/** A version's reason, with each record id turned into a link. The link shows the record's text if it is in `known`. */
function Reason({ text, known }: { text: string; known: MemoryRecord[] }): VNode {
  const parts = text.split(/\b(rec_\w+)/).map((part, at) => {
    const body = known.find(({ record_id }) => record_id === part)?.body;
    return at % 2 === 0 ? (
      part
    ) : (
      <a key={at} href={link("records", part)}>
        {body ? shorten(body, 60).replace(/\.$/, "") : "another record"}
      </a>
    );
  });
  return <>{parts}</>;
}

function Mention({ record }: { record: MemoryRecord }): VNode {
  return (
    <a href={link("records", record.record_id)}>
      <Words text={record.body} />
    </a>
  );
}

/** The record's versions and feedback, merged by date with the chain of records that it replaced and that replaced it. */
function Timeline({ record, versions, replaced, successors, rivals, feedback }: Result<"recordStory">): VNode {
  const [first, ...later] = versions;
  const line = [...replaced, record, ...successors];
  const nameOf = (one: MemoryRecord): ComponentChildren => (one === record ? "this record" : <Mention record={one} />);
  const ending = record.superseded_by_record_id ? handoverIn(versions) : undefined;
  const handovers = line.flatMap((old): [string, VNode, string | null | undefined][] => {
    const next = line.find(({ record_id }) => record_id === old.superseded_by_record_id);
    if (!next) return [];
    const verb = old.status === "archived" && !old.valid_until ? "took in its repeat" : "replaced";
    return [
      [
        old.valid_until ?? old.updated_at,
        <>
          {next === record ? "It" : nameOf(next)} {verb} {old === record ? nameOf(old) : <s>{nameOf(old)}</s>}
        </>,
        old === record ? ending?.changed_by : undefined,
      ],
    ];
  });
  const events: [at: string, what: ComponentChildren, by?: string | null][] = [
    ...replaced.map((old): [string, VNode] => [
      old.valid_from,
      <>
        Said earlier: <s>{nameOf(old)}</s>
      </>,
    ]),
    [record.valid_from, record.evidence.length > 0 ? "First said." : first?.change_reason, first?.changed_by],
    ...handovers,
    ...later
      .map(({ changed_at, change_reason, changed_by, body, undoes }, at): [string, VNode, string | null] => [
        changed_at,
        <>
          <Reason
            text={
              undoes
                ? `Undid: ${versions.find(({ version_no }) => version_no === undoes)?.change_reason ?? "an earlier change."}`
                : change_reason
            }
            known={[...line, ...rivals]}
          />{" "}
          {body !== versions[at]?.body && (
            <s>
              <Words text={versions[at]?.body ?? ""} />
            </s>
          )}
        </>,
        changed_by,
      ])
      .filter((_, at) => later[at] !== ending),
    ...feedback.map(({ created_at, signal, note, changed_by }): [string, string, string | null] => [
      created_at,
      `Feedback: ${signal}. ${note ?? ""}`,
      changed_by,
    ]),
  ];
  return (
    <ol class="timeline">
      {events
        .sort(([a], [b]) => a.localeCompare(b))
        .reverse()
        .map(([at, what, by], position) => (
          <li key={position}>
            <time>{date(at)}</time>
            <span>
              {what} {by && <small class="muted">via {by}</small>}
            </span>
          </li>
        ))}
    </ol>
  );
}
