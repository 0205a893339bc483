import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { MemoryRecord } from "../../src/core/record.js";
import { plural } from "../../src/core/text.js";
import { type Loading, type Result, useOperation, useScope } from "../api.js";
import { number } from "../format.js";
import { ForWriters } from "../parts/access.js";
import { Button } from "../parts/controls.js";
import { correct } from "../parts/correct.js";
import { EditButton } from "../parts/edit.js";
import { Badge, Card, Empty, Heading, Loaded, Meter } from "../parts/frame.js";
import { LatestReading, Unread } from "../parts/reading.js";
import { RecordFacts } from "../parts/record.js";
import { ScopeRows } from "../parts/scope-rows.js";
import { Words } from "../parts/words.js";
import { link, replace, useParameter, useRoute } from "../route.js";
import { scope } from "../state.js";
import type { Summary } from "../summary.js";
import { AgentSelect } from "./served.js";

/** The page of the project chosen in the menu, or the list of projects. `?scope=` in the URL sets the menu's choice. */
export function Project({ summary }: { summary: Loading<Summary> }): VNode {
  const linked = useRoute().query.scope;
  const chosen = useScope().scope;
  useLayoutEffect(() => {
    if (!linked) return;
    replace(link("project"));
    scope.set(linked);
  }, [linked]);
  return (
    <div class="page">{linked ? null : chosen === "all" ? <Projects summary={summary} /> : <Chosen summary={summary} />}</div>
  );
}

function Projects({ summary }: { summary: Loading<Summary> }): VNode {
  return (
    <>
      <Heading title="Projects" lead="Choose one to go through what its agents are told." />
      <div class="card">
        <Loaded from={summary}>{({ scopes }) => <ScopeRows scopes={scopes} />}</Loaded>
      </div>
    </>
  );
}

function Chosen({ summary }: { summary: Loading<Summary> }): VNode {
  const within = useScope();
  const [agent, setAgent] = useParameter("agent");
  const brief = useOperation("openingBrief", { ...within, agent: agent || undefined });
  const status = useOperation("learnStatus", within);
  const id = brief.data?.scope_id;
  const { suggestions = 0, conflicts = 0, disputed = 0, stale = 0 } = summary.data?.attention ?? {};
  const waiting = suggestions + conflicts + disputed + stale;
  return (
    <>
      <Heading
        title={brief.data?.scope_label ?? "Project"}
        lead="What agents are told when they start work here. Drop any line that would mislead them."
      >
        <Button onPress={() => scope.set("")}>All projects</Button>
      </Heading>
      <Loaded from={status}>
        {(data) => id && summary.data && <Unread status={data} id={id} sessions={summary.data.session_count} />}
      </Loaded>
      <div class="columns">
        <Card title="The brief" aside={brief.data && <AgentSelect brief={brief.data} onChange={setAgent} />}>
          <Loaded from={brief}>{(data) => <Brief {...data} />}</Loaded>
        </Card>
        <div class="stack">
          {waiting > 0 && (
            <div class="card">
              <a class="row" href={link("review")}>
                <b>{plural(waiting, "item")} to review</b>
                <small>Conflicts, suggestions and records in doubt</small>
              </a>
            </div>
          )}
          <LatestReading
            reading={status.data?.readings.find(
              ({ scope_id, undone_at, changes }) => scope_id === id && !undone_at && changes > 0,
            )}
          />
        </div>
      </div>
    </>
  );
}

function Brief({ scope_id, sections, text, max_chars, omitted, paused }: Result<"openingBrief">): VNode {
  const records = sections.flatMap((section) => section.records);
  const reviewed = records.filter(({ reviewed_at }) => reviewed_at).length;
  const rest = omitted > 0 && (
    <a href={link("records")}>{plural(omitted, "other record")} can be searched for, or wait for their file, command or error</a>
  );
  if (records.length === 0)
    return (
      <Empty icon="file" title="The brief has no lines">
        {rest || "Rules that you state to an agent, and habits that a reading finds, appear here."}
      </Empty>
    );
  return (
    <>
      <div class="row">
        {paused && <p class="callout">Lerim is paused, so no conversation gets this until you resume.</p>}
        <span>
          {reviewed} of {plural(records.length, "line")} reviewed
        </span>
        <Meter value={reviewed} of={records.length} />
        <small>
          It takes {number(text.length)} of {plural(max_chars, "character")}.
        </small>
      </div>
      {sections.flatMap(({ title, records }) => [
        <h3 class="row" key={title}>
          {title}
        </h3>,
        ...records.map((record) => <Line key={record.record_id} record={record} within={scope_id} />),
      ])}
      {rest && <p class="row">{rest}</p>}
    </>
  );
}

function Line({ record, within }: { record: MemoryRecord; within: string | null }): VNode {
  const { record_id, body, why, stale, reviewed_at, evidence, disputed } = record;
  const pinned = record.applies?.pinned;
  const quote = evidence[0]?.quote;
  const isKept = reviewed_at && !stale && disputed === 0;
  return (
    <div class="row line">
      <a class="quiet" href={link("records", record_id)}>
        <Words text={why && !body.includes(why) ? `${body} Why: ${why}` : body} />
      </a>
      {quote && !quote.toLowerCase().includes(body.slice(1, -1).toLowerCase()) && (
        <small class="clamp">
          “<Words text={quote} />”
        </small>
      )}
      {stale && <p class="callout">Possibly stale: {stale}.</p>}
      <div class="actions">
        <RecordFacts record={record} within={within} />
        {pinned ? <Badge tone="good">Pinned</Badge> : isKept && <Badge tone="good">Kept</Badge>}
        <ForWriters>
          <span class="actions">
            {!isKept && (
              <Button onPress={() => correct("review", { verdict: "accept", record_id }, { said: "Kept." })}>Keep</Button>
            )}
            <Button onPress={() => correct("edit", { record_id, archive: true }, { said: "Dropped. It is no longer served." })}>
              Drop
            </Button>
            <EditButton record={record} label="Reword" hotkey="" />
            <Button
              onPress={() =>
                correct(
                  "edit",
                  { record_id, pin: !pinned, unpin: pinned },
                  { said: pinned ? "Unpinned." : "Pinned. It gets room in every brief before the others." },
                )
              }
            >
              {pinned ? "Unpin" : "Pin"}
            </Button>
          </span>
        </ForWriters>
      </div>
    </div>
  );
}
