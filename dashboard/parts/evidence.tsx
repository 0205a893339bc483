import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Result } from "../api.js";
import { agentName, moment, speakerName } from "../format.js";
import { link } from "../route.js";
import { Quoted } from "./words.js";

const SHOWN_AT_FIRST = 2;

type Source = Result<"why">["sources"][number];

/** Each quote, marked in the conversation around it. */
export function Evidence({ sources }: { sources: Source[] }): VNode {
  const [all, setAll] = useState(false);
  if (sources.length === 0) return <p class="muted">This record was added or imported directly, so it has no quote.</p>;
  return (
    <div class="stack">
      {sources.slice(0, all ? undefined : SHOWN_AT_FIRST).map((source) => (
        <div class="excerpt" key={`${source.session_key} ${source.turn} ${source.quote}`}>
          <header>
            <span>
              <b>{speakerName(source)}</b> in {agentName(source.agent)}
              {source.at && `, ${moment(source.at)}`}
              {source.shared_by && `, shared by ${source.shared_by}`}
            </span>
            {source.turns.length > 0 && <a href={link("sessions", source.session_key, { turn: source.turn })}>Open session</a>}
          </header>
          {turnsAround(source).map((turn) => (
            <div class={`said ${turn.turn === source.turn ? "quoted" : ""}`} key={turn.turn}>
              <span class="speaker">{speakerName(turn)}</span>
              <p>
                <Quoted text={turn.text} quotes={turn.turn === source.turn ? [source.quote] : []} />
              </p>
            </div>
          ))}
        </div>
      ))}
      {!all && sources.length > SHOWN_AT_FIRST && (
        <button type="button" class="button" onClick={() => setAll(true)}>
          Show {sources.length - SHOWN_AT_FIRST} more
        </button>
      )}
    </div>
  );
}

/** The turns around a quote. If the session's turns are no longer stored, the quote alone is given as one turn. */
function turnsAround({ turns, quote, ...source }: Source): Source["turns"] {
  const spoken = turns.filter(({ text, speaker }) => text && (speaker === "user" || speaker === "assistant"));
  const own = turns.find(({ turn, text }) => turn === source.turn && text) ?? { ...source, state: "live" as const, text: quote };
  return [
    ...spoken.filter(({ turn }) => turn < source.turn).slice(-1),
    own,
    ...spoken.filter(({ turn }) => turn > source.turn).slice(0, 1),
  ];
}
