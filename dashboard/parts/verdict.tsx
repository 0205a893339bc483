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
  /** Do a dry run first, and show its effects on other records beside the button. The button is hidden until they arrive. */
  previewed: boolean;
}

/** The button for a verdict on one record. */
export function Verdict({ input, label, said, hotkey, previewed }: Offer): VNode | null {
  const [effects, setEffects] = useState<Effect[] | undefined>(previewed ? undefined : []);
  useEffect(() => {
    // An error in the dry run is ignored: the real request will fail in the same way, and show the error.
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
