import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { oneLine, plural, shorten } from "../../src/core/text.js";
import { finderIn, type Span } from "../../src/text/find.js";
import { type Result, useOperation } from "../api.js";
import { agentName, moment, occasionOf } from "../format.js";
import { ForWriters } from "../parts/access.js";
import { Button, Search } from "../parts/controls.js";
import { ForgetButton } from "../parts/forget.js";
import { Card, Heading, Loaded } from "../parts/frame.js";
import { Icon } from "../parts/icon.js";
import { Kind } from "../parts/record.js";
import { Transcript } from "../parts/transcript.js";
import { spansOf, Words } from "../parts/words.js";
import { previousAddress } from "../place.js";
import { link, replace, routeOf, useRoute } from "../route.js";

export function Session({ sessionKey }: { sessionKey: number }): VNode {
  const before = routeOf(previousAddress());
  const cameFromList = before.page === "sessions" && !before.id;
  // `history.back()` restores the list's search and scroll position, which following the link would not.
  const goBack = (event: MouseEvent): void => {
    if (!cameFromList || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    history.back();
  };
  return (
    <div class="page">
      <a class="back always" href={cameFromList ? previousAddress() : link("sessions")} onClick={goBack}>
        <Icon name="back" />
        Sessions
      </a>
      <Loaded from={useOperation("sessionStory", { session_key: sessionKey })}>
        {(story) => <Story story={story} sessionKey={sessionKey} />}
      </Loaded>
    </div>
  );
}

function Story({ story, sessionKey }: { story: Result<"sessionStory">; sessionKey: number }): VNode {
  const { turns, records, injections, scope_type, scope_id, scope_label } = story;
  const { query } = useRoute();
  const { find = "" } = query;
  const everything = query.tools === "1";
  const go = (changed: Record<string, string | number>): void => replace(link("sessions", sessionKey, { ...query, ...changed }));
  const finder = useMemo(() => finderIn(turns.map(({ text }) => text)), [turns]);
  const { found, isScattered } = useMemo(() => {
    const { spans, isScattered } = finder(find);
    return { found: new Map([...spans].map(([at, marks]) => [turns[at]?.turn ?? 0, marks])), isScattered };
  }, [finder, find]);
  const hits = [...found.keys()];
  const target = Number(query.turn) || hits[0];
  const step = (by: number): void => {
    const from = target ?? 0;
    const next = by > 0 ? (hits.find((hit) => hit > from) ?? hits[0]) : (hits.findLast((hit) => hit < from) ?? hits.at(-1));
    if (next) go({ turn: next });
  };
  const shown = useMemo(
    () =>
      turns.filter(
        (one) => one.text && (everything || one.speaker === "user" || one.speaker === "assistant" || one.turn === target),
      ),
    [turns, everything, target],
  );
  const cited = records.flatMap((record) =>
    record.evidence.filter(({ session_key }) => session_key === sessionKey).map((item) => ({ ...item, record })),
  );
  const marksOf = ({ turn, text }: (typeof turns)[number]): Span[] =>
    found.get(turn) ??
    spansOf(
      cited.filter((item) => item.turn === turn).map(({ quote }) => quote),
      text,
    );
  const title = story.title ?? turns.find(({ speaker, text }) => speaker === "user" && text)?.text ?? story.session_id;
  const where = `${scope_type}:${scope_type === "project" ? scope_id : scope_label}`;
  const served = injections.filter(({ characters }) => characters > 0);
  return (
    <>
      <Heading
        title={shorten(oneLine(title), 90)}
        lead={[agentName(story.agent), scope_label, moment(story.created_at), plural(turns.length, "turn")].join(" · ")}
      >
        <ForWriters>
          <ForgetButton
            noun="session"
            what={{ session: story.session_id, agent: story.agent, scope: where }}
            leaveTo={link("sessions")}
          />
        </ForWriters>
      </Heading>
      <div class="columns reading">
        <section class="card" aria-label="Transcript">
          <div class="toolbar">
            <Search label="Find in this session" value={find} onChange={(text) => go({ find: text, turn: "" })} onStep={step} />
            {find.trim() && (
              <span class="muted" role="status">
                {tally(hits, target)}
                {isScattered && hits.length > 0 && ", words apart"}
              </span>
            )}
            {hits.length > 1 && (
              <span class="actions">
                <Button hotkey="p" onPress={() => step(-1)}>
                  Previous
                </Button>
                <Button hotkey="n" onPress={() => step(1)}>
                  Next
                </Button>
              </span>
            )}
            <label class="check">
              <input
                type="checkbox"
                checked={everything}
                onChange={(event) => go({ tools: event.currentTarget.checked ? "1" : "" })}
              />
              Tool calls
            </label>
          </div>
          <Transcript turns={shown} target={target} marksOf={marksOf} />
        </section>
        <div class="stack pinned">
          <Card title="Learnt here">
            {records.map(({ record_id, body, kind }) => (
              <div class="row" key={record_id}>
                <a
                  class="clamp quiet"
                  href={link("sessions", sessionKey, {
                    tools: query.tools ?? "",
                    turn: cited.find(({ record }) => record.record_id === record_id)?.turn ?? "",
                  })}
                >
                  <Words text={body} />
                </a>
                <span class="facts">
                  <Kind kind={kind} />
                  <a href={link("records", record_id)}>Open record</a>
                </span>
              </div>
            ))}
            {records.length === 0 && <p class="inset muted">No record quotes this conversation. It can still be searched.</p>}
          </Card>
          <Card title="Told to the agent">
            {served.map(({ at, event, subagent, record_ids, characters }) => (
              <div class="row" key={at}>
                <span>{occasionOf({ event, subagent })}</span>
                <span class="facts">
                  <span>{plural(record_ids.length, "record")}</span>
                  <span>{plural(characters, "character")}</span>
                </span>
              </div>
            ))}
            {served.length === 0 && <p class="inset muted">No hook injected anything.</p>}
          </Card>
        </div>
      </div>
    </>
  );
}

function tally(hits: number[], target: number | undefined): string {
  if (hits.length === 0) return "Not found";
  return hits.includes(target ?? 0) ? `${hits.indexOf(target ?? 0) + 1} of ${hits.length}` : plural(hits.length, "turn");
}
