import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Effect, effectLabel } from "../../src/core/records/effect.js";
import { call, type Input } from "../api.js";
import { Button } from "./controls.js";
import { correct } from "./correct.js";
import { Words } from "./words.js";

interface Offer {
  input: Input<"review">;
  label: string;
  said: string;
  hotkey?: string;
  /** It may change other records, so it is rehearsed, and offered only together with what it would do. */
  previewed: boolean;
}

/** The button for a verdict on one record. */
export function Verdict({ input, label, said, hotkey, previewed }: Offer): VNode | null {
  const [effects, setEffects] = useState<Effect[] | undefined>(previewed ? undefined : []);
  useEffect(() => {
    // If the rehearsal fails, so will the verdict, which then says why.
    if (previewed)
      void call("review", { ...input, dry_run: true })
        .then(
          (made) => made.effects,
          () => [],
        )
        .then(setEffects);
  }, []);
  if (!effects) return null;
  const shown = effects.map(({ record_id }) => record_id);
  return (
    <>
      <Button
        tone={input.verdict === "accept" ? "primary" : undefined}
        hotkey={hotkey}
        onPress={() => correct("review", input, { said, shown })}
      >
        {label}
      </Button>
      {effects.map(({ effect, record_id, body }) => (
        <small class="consequence" key={record_id + effect}>
          With {label}, this {effectLabel(effect, false).toLowerCase()}: <Words text={body} />
        </small>
      ))}
    </>
  );
}
