import type { VNode } from "preact";
import { plural } from "../../src/core/text.js";
import type { Proposal } from "../../src/operations/improve/instruction-proposals.js";
import { act, call, type Result, useOperation, useScope } from "../api.js";
import { capitalised, date } from "../format.js";
import { Button } from "../parts/controls.js";
import { Badge, Card, Empty, Heading, Loaded } from "../parts/frame.js";
import { Citation } from "../parts/record.js";
import { Words } from "../parts/words.js";
import { link } from "../route.js";

const RISK_TONES = { low: "good", medium: "warn", high: "bad" } as const;
const VERDICTS: Partial<Record<Proposal["status"], string>> = {
  applied: "Applied",
  rejected: "Rejected",
  reverted: "Taken back",
};

export function Instructions(): VNode {
  const within = useScope();
  return (
    <div class="page">
      <Heading
        title="Instructions"
        lead="Small changes to your instruction files, from records that you repeated or confirmed."
      />
      <Loaded from={useOperation("skillTargetList", within)}>
        {({ targets }) => (
          <Card title="Files">
            {targets.map((target) => (
              <TargetRow key={target.target_id} target={target} />
            ))}
            {targets.length === 0 && (
              <Empty
                icon="file"
                title={within.scope === "all" ? "No file is registered" : "No file is registered for this project"}
              >
                In a project, run <code>lerim skill target add AGENTS.md</code>. Lerim changes no other file.
              </Empty>
            )}
          </Card>
        )}
      </Loaded>
      <Loaded from={useOperation("skillProposalList", within)}>{({ proposals }) => <Proposals all={proposals} />}</Loaded>
    </div>
  );
}

function Proposals({ all }: { all: Proposal[] }): VNode {
  const decided = all
    .filter(({ status }) => status in VERDICTS)
    .sort((a, b) => (b.decided_at ?? "").localeCompare(a.decided_at ?? ""));
  return (
    <>
      {all
        .filter(({ status }) => status === "pending_review")
        .map((proposal) => (
          <Pending key={proposal.proposal_id} proposal={proposal} />
        ))}
      {decided.length > 0 && (
        <Card title="Decided">
          {decided.map((proposal) => (
            <Decided key={proposal.proposal_id} proposal={proposal} />
          ))}
        </Card>
      )}
    </>
  );
}

function Decided({ proposal }: { proposal: Proposal }): VNode {
  const { proposal_id, record, status, target_name, decided_at, diff, summary, revertible } = proposal;
  return (
    <div class="row">
      {status === "applied" && diff ? (
        <Diff patch={diff} changesOnly />
      ) : (
        <span class="clamp">
          <Words text={record.body} />
        </span>
      )}
      <span class="facts">
        <Badge tone={status === "applied" ? "good" : "plain"}>{VERDICTS[status]}</Badge>
        <span>{target_name}</span>
        <span>{date(decided_at)}</span>
      </span>
      {status === "applied" && !revertible && <small>{summary}</small>}
      {revertible && (
        <span class="actions">
          <Button
            onPress={() => act(() => call("skillProposalRevert", { proposal_id }), "Taken back. Other edits are as they were.")}
          >
            Take back
          </Button>
        </span>
      )}
    </div>
  );
}

function Diff({ patch, changesOnly }: { patch: string; changesOnly?: boolean }): VNode {
  const lines = patch
    .trimEnd()
    .split("\n")
    .slice(2)
    .filter((line) => (changesOnly ? /^[+-]./ : /^[ +-]/).test(line));
  return (
    <div class="diff">
      {lines.map((line, at) => (
        <div key={at} class={line[0] === "+" ? "added" : line[0] === "-" ? "removed" : ""}>
          <i>{line[0]}</i>
          {line.slice(1)}
        </div>
      ))}
    </div>
  );
}

function TargetRow({ target }: { target: Result<"skillTargetList">["targets"][number] }): VNode {
  const refresh = (): Promise<boolean> =>
    act(
      () => call("skillRefresh", { target: target.target_id }),
      ({ proposals, applied }) =>
        proposals.length + applied.length > 0
          ? `${plural(proposals.length, "proposal")} to review, ${applied.length} applied.`
          : "Nothing to propose. Confirm a record to have it weighed.",
    );
  return (
    <div class="row spread">
      <span>
        <b>{target.name}</b>
        <span class="facts">
          <span>{target.path}</span>
          {!target.exists && <Badge tone="bad">Missing</Badge>}
          {target.update_mode !== "review" && (
            <Badge tone="warn">
              {target.update_mode === "paused" ? "Paused" : `Applies up to ${target.max_risk} risk unasked`}
            </Badge>
          )}
        </span>
      </span>
      <Button onPress={refresh}>Look for changes</Button>
    </div>
  );
}

function Pending({ proposal: { proposal_id, target_name, summary, risk_level, diff, record } }: { proposal: Proposal }): VNode {
  const apply = (): Promise<boolean> =>
    act(
      () => call("skillProposalApply", { proposal_id }),
      "Applied.",
      () => call("skillProposalRevert", { proposal_id }),
    );
  return (
    <Card title={target_name} aside={risk_level && <Badge tone={RISK_TONES[risk_level]}>{capitalised(risk_level)} risk</Badge>}>
      <div class="inset stack">
        <p>
          {summary} <a href={link("records", record.record_id)}>Open record</a>
        </p>
        {diff && <Diff patch={diff} />}
        {record.evidence.slice(0, 2).map((item) => (
          <Citation key={`${item.session_key} ${item.turn}`} item={item} />
        ))}
        <div class="actions">
          {diff && (
            <Button tone="primary" onPress={apply}>
              Apply
            </Button>
          )}
          <Button
            onPress={() => act(() => call("skillProposalReject", { proposal_id }), "Rejected. It will not be proposed again.")}
          >
            Reject
          </Button>
        </div>
      </div>
    </Card>
  );
}
