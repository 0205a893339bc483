import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../src/core/text.js";
import { act, call, type Result, useOperation, useScope } from "../api.js";
import { agentName, moment, number, utcDay } from "../format.js";
import { Button, Pager } from "../parts/controls.js";
import { Badge, Card, Empty, Heading, Loaded, Meter } from "../parts/frame.js";
import { link, offsetIn, replace, useRoute } from "../route.js";

const SHOWN_SUBMISSIONS = 10;
const JOB_STATES = { pending: "Waiting", running: "Running", done: "Done", failed: "Failed", dead_letter: "Given up" };

export function Agents(): VNode {
  return (
    <div class="page">
      <Heading title="Agents" lead="Who is connected, what is waiting, and what a model has been given." />
      <Clients />
      <div class="columns even">
        <div class="stack">
          <Queue />
          <Submissions />
        </div>
        <Spend />
      </div>
    </div>
  );
}

function Clients(): VNode {
  const [all, setAll] = useState(false);
  const toggle = (
    <label class="check">
      <input type="checkbox" checked={all} onChange={(event) => setAll(event.currentTarget.checked)} />
      All supported
    </label>
  );
  return (
    <Card title="On this machine" aside={toggle}>
      <Loaded from={useOperation("agentList", {})}>
        {({ rows }) => {
          const shown = rows.filter(({ detected, session_count }) => all || detected || session_count > 0);
          if (shown.length === 0)
            return (
              <Empty icon="terminal" title="No agent was found">
                Install one and run <code>lerim init</code>.
              </Empty>
            );
          return shown.map((agent) => <Client key={agent.id} agent={agent} />);
        }}
      </Loaded>
    </Card>
  );
}

function Client({ agent }: { agent: Result<"agentList">["rows"][number] }): VNode {
  const [level, setting] = agent.proved.split(": ");
  return (
    <div class="row client">
      <span>
        <b>{agent.name}</b>
        <small class={agent.problem ? "problem" : ""}>
          {agent.problem ?? (agent.detected ? plural(agent.session_count, "session") : "Not installed")}
        </small>
      </span>
      <span class="facts">
        {agent.capture && (
          <Badge tone={agent.capture === "ok" ? "good" : "bad"}>
            {agent.capture === "ok" ? "Captured" : `History ${agent.capture}`}
          </Badge>
        )}
        {agent.configured && <Badge tone="good">MCP</Badge>}
        {agent.hooks && <Badge tone="good">Hooks</Badge>}
        {agent.detected && !agent.configured && (
          <span>
            For its tools, run <code>lerim connect {agent.id} --mode mcp</code>
          </span>
        )}
      </span>
      <span>
        <span>{setting ? `Proved to level ${level}` : "Not proved"}</span>
        {setting && <small>In this release: {setting}</small>}
      </span>
    </div>
  );
}

function Queue(): VNode {
  const retry = async (run_id: string): Promise<Result<"ingest">> => {
    await call("retry", { run_id });
    return call("ingest", {});
  };
  return (
    <Card title="Queue">
      <Loaded from={useOperation("queue", { ...useScope(), limit: 20 })}>
        {({ jobs, total, queue }) => (
          <>
            {jobs.map(({ run_id, agent_type, status, error, start_time }) => (
              <div class="row" key={agent_type + run_id}>
                <span class="facts">
                  <Badge tone={error ? "bad" : "plain"}>{JOB_STATES[status]}</Badge>
                  <span>{agentName(agent_type)}</span>
                  <span>{moment(start_time)}</span>
                </span>
                <span>{error ?? run_id}</span>
                {(status === "failed" || status === "dead_letter") && (
                  <span class="actions">
                    <Button
                      onPress={() =>
                        act(
                          () => retry(run_id),
                          ({ failed_sessions }) => (failed_sessions > 0 ? "It failed again." : "Extracted."),
                        )
                      }
                    >
                      Retry
                    </Button>
                    <Button onPress={() => act(() => call("skip", { run_id }), "Skipped.")}>Skip</Button>
                  </span>
                )}
              </div>
            ))}
            <p class="inset muted">
              {total > 0 ? `${plural(total, "session")} waiting or failed.` : "Nothing is waiting."} {number(queue.done)} done.
            </p>
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Submissions(): VNode {
  const offset = offsetIn(useRoute().query);
  const failed = useOperation("traceSubmissions", { ...useScope(), status: "failed", offset, limit: SHOWN_SUBMISSIONS });
  return (
    <Card title="Failed submissions">
      <Loaded from={failed}>
        {({ rows, total }) =>
          total === 0 ? (
            <p class="inset muted">No submitted trace has failed.</p>
          ) : (
            <>
              {rows.map((row) => (
                <Submission key={row.trace_path} row={row} />
              ))}
              <Pager
                noun="submission"
                size={SHOWN_SUBMISSIONS}
                capped={false}
                {...{ total, offset }}
                onChange={(next) => replace(link("agents", "", { offset: next || "" }))}
              />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

function Submission({ row }: { row: Result<"traceSubmissions">["rows"][number] }): VNode {
  const name = row.trace_path;
  const retry = async (): Promise<void> => {
    const { error, message } = await call("submissionRetry", { name });
    if (error) throw new Error(message);
  };
  const dismiss = (undo: boolean) => () => call("submissionDismiss", { name, undo });
  return (
    <div class="row">
      <span>{row.last_error?.message}</span>
      <span class="facts">
        <span>{row.source_name}</span>
        <span>{row.scope_label ?? row.scope}</span>
        <span>{moment(row.created_at)}</span>
        <span>{plural(row.attempt_count, "attempt")}</span>
      </span>
      <span class="actions">
        <Button onPress={() => act(retry, "Imported.")}>Retry</Button>
        <Button onPress={() => act(dismiss(false), "Dismissed. The trace is kept.", dismiss(true))}>Dismiss</Button>
      </span>
    </div>
  );
}

function Spend(): VNode {
  return (
    <Card title="Model spend" aside="30 days">
      <Loaded from={useOperation("spendList", {})}>
        {({ extractor: { name, daily_tokens, spent_today }, rows }) => {
          const today = spent_today.input_tokens + spent_today.output_tokens;
          if (name === "local" && rows.length === 0)
            return (
              <Empty icon="check" title="Nothing spent">
                The local extractor runs on this machine. To use a model, run <code>lerim models use</code>.
              </Empty>
            );
          return (
            <>
              <div class="row">
                <span class="share">
                  <span>Today, {name}</span>
                  <b>
                    {number(today)} of {plural(daily_tokens, "token")}
                  </b>
                  <Meter value={today} of={daily_tokens} />
                </span>
              </div>
              {rows.map(({ day, model, calls, input_tokens, output_tokens }) => (
                <div class="row" key={day + model}>
                  <span>
                    {utcDay(day)}, {model}
                  </span>
                  <span class="facts">
                    <span>{plural(calls, "request")}</span>
                    <span>{number(input_tokens)} tokens in</span>
                    <span>{number(output_tokens)} out</span>
                  </span>
                </div>
              ))}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
