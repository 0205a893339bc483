import type { VNode } from "preact";
import { plural } from "../../src/core/text.js";
import { type Result, useOperation, useScope } from "../api.js";
import { agentName, moment, number, occasionOf } from "../format.js";
import { Select } from "../parts/controls.js";
import { Card, Empty, Heading, Loaded } from "../parts/frame.js";
import { link, useParameter } from "../route.js";

type Row = Result<"injectionList">["rows"][number];

export function Served(): VNode {
  const injections = useOperation("injectionList", useScope());
  return (
    <div class="page">
      <Heading
        title="What did my agent see?"
        lead="Word for word: what hooks injected, the briefs that agents fetched, and the brief as it is now. An agent's own searches are not listed."
      />
      <div class="columns even">
        <Card title="Injections" aside={injections.data?.rows.length ? `Latest ${injections.data.rows.length}` : undefined}>
          <Loaded from={injections}>
            {({ rows }) =>
              rows.length > 0 ? (
                rows.map((row) => <Injection key={row.at + row.session_id + row.subagent} row={row} />)
              ) : (
                <Empty icon="eye" title="Nothing injected yet">
                  Install the hooks with <code>lerim init</code>, then start a conversation.
                </Empty>
              )
            }
          </Loaded>
        </Card>
        <Brief />
      </div>
    </div>
  );
}

function Brief(): VNode {
  const [agent, setAgent] = useParameter("agent");
  const brief = useOperation("openingBrief", { ...useScope(), agent: agent || undefined });
  return (
    <Card title="The brief, as of now" aside={brief.data && <AgentSelect brief={brief.data} onChange={setAgent} />}>
      <Loaded from={brief}>
        {({ text, scope_id, agent: hooked, max_chars, paused }) => (
          <div class="inset stack tight">
            {paused && <p class="callout">Lerim is paused, so no conversation gets this until you resume.</p>}
            {!scope_id && (
              <p class="callout">
                This is what an agent gets outside any project. Choose a project in the menu to see its own brief.
              </p>
            )}
            {!hooked && <p class="callout">No hook serves this scope. This is what an agent gets when it asks for the brief.</p>}
            {text ? (
              <>
                <Verbatim text={text} />
                <small>
                  {number(text.length)} of {plural(max_chars, "character")}.{" "}
                  {scope_id && <a href={link("project")}>Keep, drop, reword or pin its lines</a>}
                </small>
              </>
            ) : (
              <Empty icon="file" title="The brief is empty">
                Agents are told nothing until there is a record to serve.
              </Empty>
            )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}

/** Agents get different briefs, since each leaves out what its own instruction file and notes say. */
export function AgentSelect({ brief, onChange }: { brief: Result<"openingBrief">; onChange(agent: string): void }): VNode | null {
  if (!brief.agent) return null;
  const options = brief.agents.map((one) => [one, `For ${agentName(one)}`] as const);
  return <Select label="Agent" value={brief.agent} options={options} onChange={onChange} />;
}

/** The served text unchanged, with each record id as a link. */
function Verbatim({ text }: { text: string }): VNode {
  const parts = text.split(/(?<=^- .*\[)(rec_\w+)(?=\]$)/m);
  return (
    <pre class="verbatim">
      {parts.map((part, at) =>
        at % 2 === 0 ? (
          part
        ) : (
          <a key={at} href={link("records", part)}>
            {part}
          </a>
        ),
      )}
    </pre>
  );
}

function Injection({ row }: { row: Row }): VNode {
  const { cause, prompt, session_key, text } = row;
  const conditions = [...new Set(cause.conditions?.map(({ condition }) => condition))].join(", ");
  return (
    <details class="row">
      <summary>
        <b>{cause.refused ? "Refused by a guard" : occasionOf(row)}</b>
        {prompt && <span class="clamp">“{prompt.text}”</span>}
        {cause.tool && <span class="clamp">{conditions ? `${cause.tool}, for the ${conditions}` : cause.tool}</span>}
        <span class="facts">
          <span>{row.scope_label ?? (row.scope_id ? "A project with no session yet" : "Outside any project")}</span>
          <span>{agentName(row.agent)}</span>
          <span>{moment(row.at)}</span>
          <span class="opener">{plural(row.characters, "character")}</span>
        </span>
      </summary>
      <div class="stack tight">
        {text ? (
          <Verbatim text={text} />
        ) : (
          <p class="muted">Its text is no longer kept. It gave these records, which may have changed since:</p>
        )}
        {!text && <Verbatim text={row.records.map(({ record_id, body }) => `- ${body} [${record_id}]`).join("\n") || "None"} />}
        {session_key ? (
          <a href={link("sessions", session_key, prompt ? { turn: prompt.turn } : {})}>Open session</a>
        ) : row.event === "mcp" ? (
          <small>MCP does not say which conversation asked.</small>
        ) : (
          <small>This conversation has not been captured{cause.prompt_length ? ", so its prompt cannot be shown" : ""}.</small>
        )}
      </div>
    </details>
  );
}
