import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { plural } from "../../src/core/text.js";
import type { Span } from "../../src/text/find.js";
import type { Result } from "../api.js";
import { moment, speakerName } from "../format.js";
import { isRestoring, turnToRestore } from "../place.js";
import { Badge } from "./frame.js";
import { Words } from "./words.js";

const TURNS_A_STRETCH = 25;
const SHOWN_CHARACTERS = 1500;
const STATES = {
  rewound: "Rewound",
  missing: "No longer in the source",
  inherited: "From an earlier session",
  erased: "Forgotten",
};

type Turn = Result<"sessionStory">["turns"][number];

interface Shown {
  turns: Turn[];
  /** The turn to scroll to. */
  target: number | undefined;
  marksOf(turn: Turn): Span[];
}

/** A virtualised list: only the groups of turns near the viewport are rendered, and each other group is a spacer of its height. */
export function Transcript({ turns, ...shown }: Shown): VNode {
  const stretches = Array.from({ length: Math.ceil(turns.length / TURNS_A_STRETCH) }, (_, at) =>
    turns.slice(at * TURNS_A_STRETCH, (at + 1) * TURNS_A_STRETCH),
  );
  useLayoutEffect(() => {
    const target = document.querySelector(".turn.target");
    if (!isRestoring()) (target?.querySelector("mark") ?? target)?.scrollIntoView({ block: "center" });
  }, [shown.target, turns.length]);
  if (turns.length === 0) return <p class="inset muted">No words of this conversation are stored.</p>;
  const focus = stretches.findIndex((stretch) => stretch.some(({ turn }) => turn === (turnToRestore() ?? shown.target)));
  return (
    <div class="transcript">
      {stretches.map((stretch, at) => (
        <Stretch key={stretch[0]?.turn} turns={stretch} held={Math.abs(at - Math.max(focus, -1)) <= 1} {...shown} />
      ))}
    </div>
  );
}

function Stretch({ turns, held, target, marksOf }: Shown & { held: boolean }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const measured = useRef(0);
  const [near, setNear] = useState(false);
  useLayoutEffect(() => {
    const onChange = (entries: IntersectionObserverEntry[]): void => {
      measured.current = box.current?.offsetHeight ?? 0;
      setNear(entries.at(-1)?.isIntersecting ?? false);
    };
    const observer = new IntersectionObserver(onChange, { rootMargin: "1500px" });
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  const drawn = near || held;
  const height = measured.current || turns.reduce((sum, { text }) => sum + 70 + Math.min(text.length, SHOWN_CHARACTERS) / 3, 0);
  return (
    <div ref={box} style={{ height: drawn ? "auto" : `${height}px` }}>
      {drawn && turns.map((turn) => <Said key={turn.turn} turn={turn} isTarget={turn.turn === target} marks={marksOf(turn)} />)}
    </div>
  );
}

function Said({ turn, isTarget, marks }: { turn: Turn; isTarget: boolean; marks: Span[] }): VNode {
  const [whole, setWhole] = useState(false);
  const needed = Math.max(SHOWN_CHARACTERS, marks.reduce((last, [, end]) => Math.max(last, end), 0) + 200);
  const text = whole || turn.text.length < needed + 300 ? turn.text : `${turn.text.slice(0, needed)}…`;
  return (
    <div
      data-turn={turn.turn}
      class={`turn ${turn.speaker} ${turn.metadata?.failed ? "failed" : ""} ${isTarget ? "target" : ""}`}
    >
      {turn.speaker !== "tool" && (
        <header>
          <b>{speakerName(turn)}</b>
          {turn.state !== "live" && <Badge>{STATES[turn.state]}</Badge>}
          <span>{moment(turn.at)}</span>
        </header>
      )}
      <p>
        <Words text={text} marks={marks} />
      </p>
      {text !== turn.text && (
        <button type="button" class="button small" onClick={() => setWhole(true)}>
          Show {plural(turn.text.length - needed, "more character")}
        </button>
      )}
    </div>
  );
}
