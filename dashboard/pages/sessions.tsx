import type { VNode } from "preact";
import { plural } from "../../src/core/text.js";
import { useOperation, useScope } from "../api.js";
import { agentName, moment } from "../format.js";
import { stepThroughRows, useKeys } from "../keys.js";
import { PAGE_SIZE, Pager, Search, Select } from "../parts/controls.js";
import { Badge, Empty, Heading, Loaded } from "../parts/frame.js";
import { link, offsetIn, replace, useRoute } from "../route.js";
import { Session } from "./session.js";

export function Sessions(): VNode {
  const { id } = useRoute();
  if (!id) return <SessionList />;
  if (/^[1-9]\d{0,8}$/.test(id)) return <Session key={id} sessionKey={Number(id)} />;
  return (
    <Empty icon="search" title="There is no such session">
      <a href={link("sessions")}>See all sessions</a>
    </Empty>
  );
}

function SessionList(): VNode {
  const { query } = useRoute();
  const { q = "", agent = "" } = query;
  const offset = offsetIn(query);
  const found = useOperation("sessionsBrowse", { ...useScope(), q, agent, offset, limit: PAGE_SIZE });
  const agents = useOperation("recordFilters", {}).data?.agents ?? [];
  const setter = (key: string) => (value: string | number) =>
    replace(link("sessions", "", { ...query, offset: "", [key]: value }));
  useKeys({ j: () => stepThroughRows(1), k: () => stepThroughRows(-1) });
  return (
    <div class="page">
      <Heading title="Sessions" lead="Lerim's own redacted copy of each conversation.">
        <Search label="Search conversations" value={q} onChange={setter("q")} />
        <Select
          label="Agent"
          value={agent}
          onChange={setter("agent")}
          options={[["", "Any agent"], ...agents.map((one) => [one, agentName(one)] as const)]}
        />
      </Heading>
      <div class="card">
        <Loaded from={found}>
          {({ rows, total, capped }) =>
            total === 0 ? (
              <Empty icon="sessions" title={q || agent ? "No session matches" : "No sessions yet"}>
                {q || agent ? (
                  "Try fewer words, or another project."
                ) : (
                  <>
                    Run <code>lerim init</code> to read your agents' history.
                  </>
                )}
              </Empty>
            ) : (
              <>
                <Pager noun="session" {...{ total, capped, offset }} onChange={setter("offset")} />
                {rows.map((row) => (
                  <a class="row spread" key={row.key} href={link("sessions", row.key, { find: q.trim() })}>
                    <span>
                      <span class="clamp one">{row.title ?? row.first_prompt ?? row.session_id}</span>
                      <span class="facts">
                        <span>{agentName(row.agent)}</span>
                        <span>{row.scope_label}</span>
                        <span>{moment(row.created_at)}</span>
                        <span>{plural(row.turn_count ?? 0, "turn")}</span>
                      </span>
                    </span>
                    {row.record_count ? <Badge tone="good">{plural(row.record_count, "record")}</Badge> : null}
                  </a>
                ))}
              </>
            )
          }
        </Loaded>
      </div>
    </div>
  );
}
