import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { effectLabel } from "../../src/core/records/effect.js";
import { plural } from "../../src/core/text.js";
import { act, call, type Result, useOperation, useScope } from "../api.js";
import { moment, number } from "../format.js";
import { ForWriters } from "./access.js";
import { Button, Dialog } from "./controls.js";
import { EffectRow } from "./correct.js";
import { Card, Loaded } from "./frame.js";

type Status = Result<"learnStatus">;

const SHOWN_AT_FIRST = 5;

/** How much of a scope's history no reader has read, and how to have it read. */
export function Unread({ status, id, sessions }: { status: Status; id: string; sessions: number }): VNode | null {
  const scope = useScope().scope;
  const unread = status.unread.find(({ scope_id }) => scope_id === id);
  if (!unread) return sessions > 0 ? <p class="muted">No conversation here is unread.</p> : null;
  return (
    <p class="callout">
      <b>
        {number(unread.sessions)} of {plural(sessions, "conversation")} {unread.sessions === 1 ? "is" : "are"} unread.
      </b>{" "}
      {unread.scope_type === "project"
        ? `To learn the habits and decisions in them, open this project and ${status.how_to_learn}.`
        : `To learn the habits and decisions in them, ask a connected agent to have Lerim learn from ${scope}.`}{" "}
      With a model of your own, run <code>lerim learn --in {scope}</code>
    </p>
  );
}

export function LatestReading({ reading }: { reading: Status["readings"][number] | undefined }): VNode {
  return (
    <Card title="What the last reading changed">
      {reading ? (
        <Changes key={reading.reading_id} {...reading} />
      ) : (
        <p class="inset muted">No reading has changed anything here.</p>
      )}
    </Card>
  );
}

function Changes({ reading_id, reader, updated_at }: Status["readings"][number]): VNode {
  const [all, setAll] = useState(false);
  const [asking, setAsking] = useState(false);
  const undo = (): Promise<unknown> =>
    act(
      () => call("learnUndo", { reading_id }),
      ({ restored, kept }) =>
        `Undid the changes to ${plural(restored.length, "record")}.${kept.length > 0 ? ` Left ${number(kept.length)} as you reviewed them.` : ""}`,
    ).then(() => setAsking(false));
  return (
    <Loaded from={useOperation("learnChanges", { reading_id })}>
      {({ changes }) => {
        const tally = [...new Set(changes.map(({ effect }) => effect))]
          .map((kind) => `${effectLabel(kind)}: ${number(changes.filter(({ effect }) => effect === kind).length)}`)
          .join(" · ");
        return (
          <>
            <div class="row">
              <span>{tally}</span>
              <small>
                By {reader === "agent" ? "your agent" : reader}, {moment(updated_at)}
              </small>
            </div>
            {changes.slice(0, all ? undefined : SHOWN_AT_FIRST).map((change) => (
              <EffectRow key={change.record_id + change.effect} {...change} />
            ))}
            <div class="inset actions">
              {!all && changes.length > SHOWN_AT_FIRST && (
                <Button onPress={() => setAll(true)}>Show all {number(changes.length)}</Button>
              )}
              <ForWriters>
                <Button onPress={() => setAsking(true)}>Undo the reading</Button>
              </ForWriters>
            </div>
            {asking && (
              <Dialog title="Undo this reading?" onClose={() => setAsking(false)}>
                <p>
                  Its changes to {plural(new Set(changes.map(({ record_id }) => record_id)).size, "record")} are taken back,
                  except where you have reviewed one since. Its conversations count as unread again. Only another reading brings
                  the changes back.
                </p>
                <div class="actions">
                  <Button onPress={() => setAsking(false)}>Cancel</Button>
                  <Button tone="danger" onPress={undo}>
                    Undo it
                  </Button>
                </div>
              </Dialog>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
