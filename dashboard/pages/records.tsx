import type { VNode } from "preact";
import { DURABLE_KINDS } from "../../src/core/record.js";
import { type Input, useOperation, useScope } from "../api.js";
import { agentName, capitalised } from "../format.js";
import { stepThroughRows, useKeys } from "../keys.js";
import { PAGE_SIZE, Pager, Search, Select } from "../parts/controls.js";
import { Empty, Loaded } from "../parts/frame.js";
import { Icon } from "../parts/icon.js";
import { RecordRow } from "../parts/record.js";
import { RecordStory } from "../parts/record-story.js";
import { link, offsetIn, replace, useRoute } from "../route.js";

export function Records(): VNode {
  const { id, query } = useRoute();
  const { q = "", kind = "", status = "", agent = "" } = query;
  const offset = offsetIn(query);
  const filters = Object.fromEntries(
    Object.entries({ q, kind, status, agent }).filter(([, value]) => value),
  ) as Input<"recordsBrowse">;
  const found = useOperation("recordsBrowse", { ...useScope(), ...filters, offset, limit: PAGE_SIZE });
  const agents = useOperation("recordFilters", {}).data?.agents ?? [];
  const setter = (key: string) => (value: string | number) =>
    replace(link("records", id, { ...query, offset: "", [key]: value }));
  const list = link("records", "", query);
  useKeys({ j: () => stepThroughRows(1)?.click(), k: () => stepThroughRows(-1)?.click(), Escape: () => replace(list) });
  return (
    <div class={`split ${id ? "open" : ""}`}>
      <section class="master" aria-label="Records">
        <div class="tools">
          <h1>Records</h1>
          <Search label="Search records" value={q} onChange={setter("q")} />
          <div class="filters">
            <Select
              label="Kind"
              value={kind}
              onChange={setter("kind")}
              options={[["", "Any kind"], ...[...DURABLE_KINDS, "episode"].map((one) => [one, `${capitalised(one)}s`] as const)]}
            />
            <Select
              label="Status"
              value={status}
              onChange={setter("status")}
              options={[
                ["", "Served"],
                ["suggested", "Suggested"],
                ["archived", "Archived"],
                ["all", "Any status"],
              ]}
            />
            <Select
              label="Agent"
              value={agent}
              onChange={setter("agent")}
              options={[["", "Any agent"], ...agents.map((one) => [one, agentName(one)] as const)]}
            />
          </div>
        </div>
        <Loaded from={found}>
          {({ rows, total, capped }) => (
            <>
              <div class="rows" key={offset}>
                {rows.map((record) => (
                  <RecordRow
                    key={record.record_id}
                    record={record}
                    href={link("records", record.record_id, query)}
                    current={record.record_id === id}
                  />
                ))}
                {rows.length === 0 && (
                  <Empty icon="search" title={Object.keys(filters).length > 0 ? "No record matches" : "No records yet"}>
                    {q ? (
                      <>
                        Try other words, or <a href={link("sessions", "", { q })}>search the conversations</a>.
                      </>
                    ) : (
                      "Records appear when you state a rule, a preference or a decision to an agent."
                    )}
                  </Empty>
                )}
              </div>
              <Pager noun="record" {...{ total, capped, offset }} onChange={setter("offset")} />
            </>
          )}
        </Loaded>
      </section>
      <section class="detail" aria-label="The chosen record" key={id}>
        <a class="back" href={list}>
          <Icon name="back" />
          Records
        </a>
        {id ? (
          <RecordStory id={id} leaveTo={list} />
        ) : (
          <Empty icon="records" title="Choose a record">
            See who said it, and what it replaced. <kbd class="key">j</kbd> and <kbd class="key">k</kbd> move through the list.
          </Empty>
        )}
      </section>
    </div>
  );
}
