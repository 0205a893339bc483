import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { MemoryRecord } from "../../src/core/record.js";
import { type Input, type Loading, type Result, useOperation, useScope } from "../api.js";
import { number } from "../format.js";
import { ForWriters } from "../parts/access.js";
import { Button } from "../parts/controls.js";
import { attempt, showFailure } from "../parts/correct.js";
import { EditButton } from "../parts/edit.js";
import { Evidence } from "../parts/evidence.js";
import { Empty, Heading, Loaded } from "../parts/frame.js";
import { RecordFacts } from "../parts/record.js";
import { Words } from "../parts/words.js";
import { link, useRoute } from "../route.js";
import { reload, revision } from "../state.js";
import { recountSoon, type Summary } from "../summary.js";

const BATCH = 100;
const QUEUES = {
  conflicts: ["Conflicts", "These two may disagree. Which holds?"],
  disputed: ["Disputed", "An agent called this wrong. Does it still hold?"],
  suggestions: ["Suggestions", "Should your agents be told this?"],
  stale: ["Stale", "The code has moved on. Does this still hold?"],
} as const;
type Queue = keyof typeof QUEUES;
const NAMES = Object.keys(QUEUES) as Queue[];

export function Review({ summary }: { summary: Loading<Summary> }): VNode {
  // Answered cards are filtered out of the list that was loaded, so a verdict does not have to fetch it again.
  const [answered, setAnswered] = useState<{ key: string; revision: number }[]>([]);
  const [skipped, setSkipped] = useState<string[]>([]);
  const waiting = useOperation("reviewList", { ...useScope(), limit: BATCH + BATCH * Math.ceil(skipped.length / BATCH) });
  const { show } = useRoute().query;
  const listed = itemsOf(waiting.data);
  const open = (name: Queue): MemoryRecord[][] =>
    listed[name].filter((records) => !answered.some(({ key }) => key === keyOf(records)));
  const queue = NAMES.find((name) => name === show) ?? NAMES.find((name) => open(name).length > 0) ?? "suggestions";
  const item = open(queue).find((records) => !skipped.includes(keyOf(records)));
  const countOf = (name: Queue): number => (waiting.data?.totals[name] ?? 0) - listed[name].length + open(name).length;
  // Fetch again when the loaded batch is used up but the server has more, or when the polled counts exceed ours.
  const isCutShort = !item && countOf(queue) > open(queue).length;
  useEffect(() => void (isCutShort && reload()), [isCutShort]);
  const polled = NAMES.map((name) => summary.data?.attention[name]).join();
  useEffect(() => {
    if (waiting.data && summary.data && NAMES.some((name) => (summary.data?.attention[name] ?? 0) > countOf(name))) reload();
  }, [polled]);
  // Stop hiding a card once a list fetched after its answer arrives: an undo may have put it back in the queue.
  useEffect(() => setAnswered((all) => all.filter((one) => one.revision === revision.get())), [waiting.data]);
  return (
    <div class="page">
      <Heading
        title="Review"
        lead={
          <>
            What Lerim is not sure of waits here for your word. What it serves is in each{" "}
            <a href={link("project")}>project's brief</a>.
          </>
        }
      />
      <Loaded from={waiting}>
        {() => (
          <>
            <nav class="tabs" aria-label="Queues">
              {NAMES.map((name) => (
                <a key={name} href={link("review", "", { show: name })} aria-current={name === queue ? "true" : undefined}>
                  {QUEUES[name][0]}
                  <span class="count">{number(countOf(name))}</span>
                </a>
              ))}
            </nav>
            {item ? (
              <Question
                key={keyOf(item)}
                queue={queue}
                records={item}
                onAnswer={() => setAnswered((all) => [...all, { key: keyOf(item), revision: revision.get() }])}
                onSkip={() => setSkipped([...skipped, keyOf(item)])}
              />
            ) : (
              <div class="card">
                {open(queue).length > 0 ? (
                  <Empty icon="check" title="You skipped the rest">
                    <Button onPress={() => setSkipped([])}>Go through them again</Button>
                  </Empty>
                ) : (
                  <Empty icon="check" title="Nothing to review here">
                    New items appear as Lerim reads your sessions.
                  </Empty>
                )}
              </div>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function itemsOf(waiting: Result<"reviewList"> | undefined): Record<Queue, MemoryRecord[][]> {
  const { conflicts = [], disputed = [], suggestions = [], stale = [] } = waiting ?? {};
  return {
    conflicts: conflicts.map(({ records }) => records),
    disputed: disputed.map((one) => [one]),
    suggestions: suggestions.map((one) => [one]),
    stale: stale.map((one) => [one]),
  };
}

function keyOf(records: MemoryRecord[]): string {
  return records.map(({ record_id }) => record_id).join();
}

interface Asking {
  queue: Queue;
  records: MemoryRecord[];
  onAnswer(): void;
  onSkip(): void;
}

function Question({ queue, records, onAnswer, onSkip }: Asking): VNode {
  const [first, second] = records as [MemoryRecord, MemoryRecord?];
  // A second key, pressed before the next question shows, must not answer this one again.
  const answering = useRef(false);
  const judge = async (verdict: Input<"review">["verdict"], record: MemoryRecord, said: string): Promise<void> => {
    if (answering.current) return;
    answering.current = true;
    const other_id = records.find((one) => one !== record)?.record_id;
    const options = { said, shown: other_id ? [other_id] : [] };
    const made = await attempt("review", { verdict, record_id: record.record_id, other_id }, options).catch(showFailure);
    answering.current = made !== undefined;
    if (made) onAnswer();
    // Other cards are out of date only if they hold a record that this one has changed.
    const touchesOthers = records.some(({ conflicts_with }) => conflicts_with.length > records.length - 1);
    if (!made || touchesOthers || made.effects.some(({ record_id }) => record_id !== other_id)) reload();
    else recountSoon();
  };
  return (
    <section class="card question">
      <header>
        <h2>{QUEUES[queue][1]}</h2>
        <div class="actions">
          <ForWriters>
            {second ? (
              <>
                <Button hotkey="1" onPress={() => judge("prefer", first, "Kept the earlier one.")}>
                  The earlier
                </Button>
                <Button hotkey="2" onPress={() => judge("prefer", second, "Kept the later one.")}>
                  The later
                </Button>
                <Button hotkey="b" onPress={() => judge("both", first, "Kept both.")}>
                  Both
                </Button>
              </>
            ) : (
              <>
                <Button tone="primary" hotkey="a" onPress={() => judge("accept", first, "Accepted.")}>
                  {queue === "suggestions" ? "Accept" : "It holds"}
                </Button>
                <Button hotkey="r" onPress={() => judge("reject", first, "Rejected.")}>
                  Reject
                </Button>
                <EditButton record={first} />
              </>
            )}
          </ForWriters>
          <Button hotkey="s" repeats onPress={onSkip}>
            Skip
          </Button>
        </div>
      </header>
      <div class="sides">
        {records.map((record, at) => (
          <Side key={record.record_id} record={record} label={second && (at === 0 ? "Earlier" : "Later")} />
        ))}
      </div>
    </section>
  );
}

function Side({ record, label }: { record: MemoryRecord; label: string | undefined }): VNode {
  return (
    <div class="story">
      {label && <h3>{label}</h3>}
      <RecordFacts record={record} />
      <p class="statement">
        <Words text={record.body} />
      </p>
      {record.stale && <p class="callout">{record.stale}.</p>}
      <Loaded from={useOperation("why", { record_id: record.record_id })}>
        {({ sources }) => <Evidence sources={sources} />}
      </Loaded>
    </div>
  );
}
