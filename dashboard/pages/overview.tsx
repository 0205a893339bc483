import type { VNode } from "preact";
import { plural } from "../../src/core/text.js";
import { act, call, type Loading } from "../api.js";
import { agentName, moment, number, utcDay } from "../format.js";
import { mayOpen, useAccess } from "../parts/access.js";
import { Button, PeriodSelect } from "../parts/controls.js";
import { Card, Empty, Heading, Loaded, Meter, Stat } from "../parts/frame.js";
import { Icon } from "../parts/icon.js";
import { RecordRow } from "../parts/record.js";
import { ScopeRows } from "../parts/scope-rows.js";
import { link, useParameter } from "../route.js";
import { type Summary, useSummary } from "../summary.js";

const SHOWN_SHARES = 5;
const ATTENTION: [key: keyof Summary["attention"], noun: string, what: string, page: string][] = [
  ["conflicts", "conflict", "Two records may disagree", "review"],
  ["suggestions", "suggestion", "Not served until accepted", "review"],
  ["disputed", "disputed rule", "An agent called it wrong", "review"],
  ["stale", "stale record", "The code has moved on", "review"],
  ["proposals", "proposal", "For your instruction files", "instructions"],
  ["failures", "failure", "Sessions or traces to retry", "agents"],
];

export function Overview({ summary }: { summary: Loading<Summary> }): VNode {
  const { isAdmin } = useAccess();
  const [days, setDays] = useParameter("days", "30");
  const at = summary.data?.last_ingest_at;
  const ingest = (): Promise<boolean> =>
    act(
      () => call("ingest", {}),
      (done) =>
        done.warning ??
        `Captured ${plural(done.indexed_sessions, "session")} and learnt ${plural(done.records_created, "record")}.`,
    );
  return (
    <div class="page">
      <Heading
        title="Overview"
        lead={at ? `Last captured your agents' sessions ${moment(at)}.` : "What your agents' sessions have taught Lerim."}
      >
        <PeriodSelect value={days} onChange={setDays} />
        {isAdmin && (
          <Button onPress={ingest}>
            <Icon name="sync" />
            Capture new sessions
          </Button>
        )}
      </Heading>
      {days === "30" ? <Figures from={summary} /> : <LongerPeriod days={Number(days)} />}
    </div>
  );
}

function LongerPeriod({ days }: { days: number }): VNode {
  return <Figures from={useSummary(days)} />;
}

function Figures({ from }: { from: Loading<Summary> }): VNode {
  const access = useAccess();
  return (
    <Loaded from={from}>
      {({ by_day, by_agent, scopes, latest, attention, ...counts }) => {
        if (counts.total_record_count + counts.session_count + attention.failures === 0)
          return (
            <div class="card">
              <Empty icon="records" title="Nothing has been learnt yet">
                Run <code>lerim init</code> to find your agents and read their history, or <code>lerim trace import FILE</code>{" "}
                for any other agent.
              </Empty>
            </div>
          );
        const waiting = ATTENTION.filter(([key, , , page]) => attention[key] > 0 && mayOpen(access, page));
        const period = `${utcDay(by_day[0]?.day)} – ${utcDay(by_day.at(-1)?.day)}`;
        return (
          <>
            <div class="stats">
              <Stat label="Records" value={number(counts.served_record_count)} note="served to your agents" />
              <Stat label="First said lately" value={number(by_day.reduce((sum, { count }) => sum + count, 0))} note={period} />
              <Stat label="Sessions" value={number(counts.session_count)} note="captured and searchable" />
              <Stat label="Retired" value={number(counts.archived_record_count)} note="replaced or archived" />
            </div>
            <div class="columns">
              <div class="stack">
                <Card title="Records, by when first said" aside={period}>
                  <Chart days={by_day} />
                </Card>
                <Card title="Latest records" aside={<a href={link("records")}>See all</a>}>
                  {latest.map((record) => (
                    <RecordRow key={record.record_id} record={record} />
                  ))}
                  {latest.length === 0 && (
                    <Empty icon="records" title="No records yet">
                      They appear when you state a rule, a preference or a decision to an agent.
                    </Empty>
                  )}
                </Card>
              </div>
              <div class="stack">
                <Card title="Needs attention">
                  {waiting.map(([key, noun, what, page]) => (
                    <a class="row spread" key={key} href={link(page, "", page === "review" ? { show: key } : {})}>
                      <span>
                        <b>{plural(attention[key], noun)}</b>
                        <small>{what}</small>
                      </span>
                      <Icon name="next" />
                    </a>
                  ))}
                  {waiting.length === 0 && <p class="inset muted">Nothing waits for you.</p>}
                </Card>
                <Card
                  title="Projects"
                  aside={scopes.length > SHOWN_SHARES && <a href={link("project")}>See all {number(scopes.length)}</a>}
                >
                  <ScopeRows scopes={scopes.slice(0, SHOWN_SHARES)} />
                </Card>
                <Shares
                  title="First said lately, by agent"
                  shares={by_agent.map(({ agent, count }) => [agentName(agent), count])}
                />
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

function Chart({ days }: { days: Summary["by_day"] }): VNode {
  const span = days.length > 100 ? 7 : 1;
  const bars = days.flatMap(({ day }, at) =>
    at % span ? [] : { day, count: days.slice(at, at + span).reduce((sum, { count }) => sum + count, 0) },
  );
  const top = 2 * Math.ceil(Math.max(1, ...bars.map(({ count }) => count)) / 2);
  const describe = ({ day, count }: Summary["by_day"][number]): string =>
    `${span > 1 ? "Week of " : ""}${utcDay(day)}: ${plural(count, "record")}`;
  return (
    <div
      class="chart"
      role="img"
      aria-label={
        bars
          .filter(({ count }) => count > 0)
          .map(describe)
          .join("; ") || "No records"
      }
    >
      <div class="scale">
        <span>{number(top)}</span>
        <span>{number(top / 2)}</span>
        <span>0</span>
      </div>
      <div class="bars">
        {bars.map((bar) => (
          <span key={bar.day} title={describe(bar)}>
            <i style={{ height: `${(100 * bar.count) / top}%` }} />
          </span>
        ))}
      </div>
      <div class="axis">
        {[0, days.length >> 1, days.length - 1].map((at) => (
          <span key={at}>{utcDay(days[at]?.day)}</span>
        ))}
      </div>
    </div>
  );
}

function Shares({ title, shares }: { title: string; shares: [name: string, count: number][] }): VNode {
  return (
    <Card title={title} aside={shares.length > SHOWN_SHARES && `Top ${SHOWN_SHARES} of ${shares.length}`}>
      <div class="inset stack">
        {shares.slice(0, SHOWN_SHARES).map(([name, count], at) => (
          <div class="share" key={at}>
            <span>{name}</span>
            <b>{number(count)}</b>
            <Meter value={count} of={shares[0]?.[1] ?? 0} />
          </div>
        ))}
        {shares.length === 0 && <p class="muted">Nothing in this period.</p>}
      </div>
    </Card>
  );
}
