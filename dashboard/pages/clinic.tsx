import type { VNode } from "preact";
import { plural } from "../../src/core/text.js";
import type { Finding, Pattern } from "../../src/improve/clinic/diagnose.js";
import { useOperation, useScope } from "../api.js";
import { date, number } from "../format.js";
import { useAccess } from "../parts/access.js";
import { PeriodSelect } from "../parts/controls.js";
import { Card, Heading, Loaded, Stat } from "../parts/frame.js";
import { Citation } from "../parts/record.js";
import { Words } from "../parts/words.js";
import { link, useParameter } from "../route.js";

const USUAL_DAYS = "90";
const SECTIONS: [pattern: Pattern, title: string, none: string][] = [
  [
    "restated_after_served",
    "Rules restated after Lerim served them",
    "You have not had to restate a rule that a hook had served.",
  ],
  ["repeated_correction", "What you had to say in several sessions", "No rule or request came up in several sessions."],
  ["recurring_failure", "Failures with one cause in several sessions", "Nothing failed for the same reason in two sessions."],
];

export function Clinic(): VNode {
  const [asked, setDays] = useParameter("days", USUAL_DAYS);
  const days = /^[1-9]\d{0,3}$/.test(asked) ? asked : USUAL_DAYS;
  const { isAdmin } = useAccess();
  return (
    <div class="page">
      <Heading title="Clinic" lead="What went wrong more than once, with the evidence.">
        <PeriodSelect value={days} onChange={setDays} />
      </Heading>
      <Loaded from={useOperation("clinic", { ...useScope(), days: Number(days) })}>
        {({ metrics, findings, window_ended_at }) => (
          <>
            <div class="stats">
              <Stat
                label="Lerim's miss rate"
                value={metrics.miss_rate === null ? "–" : `${(100 * metrics.miss_rate).toFixed(1)}%`}
                note={
                  metrics.miss_rate === null
                    ? "no rule served in these sessions"
                    : `${metrics.rules_restated} of ${plural(metrics.rules_served, "served rule")} restated`
                }
              />
              <Stat label="Repeated corrections" value={number(metrics.repeated_correction)} note="in several sessions" />
              <Stat label="Recurring failures" value={number(metrics.recurring_failure)} note="in several sessions" />
              <Stat
                label="Sessions examined"
                value={number(metrics.sessions_considered)}
                note={`up to ${date(window_ended_at)}`}
              />
            </div>
            {SECTIONS.map(([pattern, title, none]) => (
              <Card
                key={pattern}
                title={title}
                aside={
                  isAdmin &&
                  pattern === "repeated_correction" &&
                  metrics[pattern] > 0 && <a href={link("instructions")}>Update instructions</a>
                }
              >
                {findings
                  .filter(({ pattern_type }) => pattern_type === pattern)
                  .map((finding, at) => (
                    <FindingRow key={at} finding={finding} />
                  ))}
                {metrics[pattern] > findings.filter(({ pattern_type }) => pattern_type === pattern).length && (
                  <p class="inset muted">Rarer ones are left out. To see them, choose one project or a shorter period.</p>
                )}
                {metrics[pattern] === 0 && <p class="inset muted">{none}</p>}
              </Card>
            ))}
          </>
        )}
      </Loaded>
    </div>
  );
}

function FindingRow({ finding }: { finding: Finding }): VNode {
  const { title, cause, command, count, session_count, scope_label, evidence, evidence_record_ids } = finding;
  const [id] = evidence_record_ids;
  return (
    <details class="row">
      <summary>
        <span class="clamp">
          {command && <code>{command}</code>} {cause ?? <Words text={title} />}
        </span>
        <span class="facts">
          <span>{scope_label}</span>
          <span>
            {cause ? "Failed" : "Said"} {plural(count, "time")} in {plural(session_count, "session")}
          </span>
          <span class="opener">Evidence</span>
        </span>
      </summary>
      <div class="stack tight">
        {evidence.map((item) => (
          <Citation
            key={`${item.session_key} ${item.turn}`}
            item={item.command ? { ...item, quote: `\`${item.command}\` ${item.quote}` } : item}
          />
        ))}
        {id && <a href={link("records", id)}>Open record</a>}
      </div>
    </details>
  );
}
