import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../src/core/text.js";
import { act, call, type Input, useOperation } from "../api.js";
import { replace } from "../route.js";
import { Button, Dialog } from "./controls.js";
import { Loaded } from "./frame.js";

interface Forgetting {
  noun: string;
  what: Input<"forget">;
  /** The page to open after the record or session has been forgotten. */
  leaveTo: string;
}

export function ForgetButton(props: Forgetting): VNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button tone="danger" onPress={() => setAsking(true)}>
        Forget
      </Button>
      {asking && <Confirmation {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function Confirmation({ noun, what, leaveTo, onClose }: Forgetting & { onClose(): void }): VNode {
  const preview = useOperation("forget", { ...what, dry_run: true });
  const forget = async (): Promise<string[]> => {
    const { notes } = await call("forget", { ...what, yes: true });
    replace(leaveTo);
    return notes;
  };
  return (
    <Dialog title={`Forget this ${noun}?`} onClose={onClose}>
      <Loaded from={preview}>
        {({ deleted, turns_erased, notes }) => (
          <>
            <p>
              This removes {plural(deleted.records ?? 0, "record")}
              {deleted.turns ? ` and ${plural(deleted.turns, "turn")}` : ""}
              {turns_erased > 0 && `, and erases its words from ${plural(turns_erased, "stored turn")}`}. It will not be learnt
              again. <b>This cannot be undone.</b>
            </p>
            {notes.map((note) => (
              <p class="muted" key={note}>
                {note}
              </p>
            ))}
          </>
        )}
      </Loaded>
      <div class="actions">
        <Button onPress={onClose}>Keep it</Button>
        <Button tone="danger" onPress={() => act(forget, (notes) => ["Forgotten.", ...notes].join(" ")).then(onClose)}>
          Forget for good
        </Button>
      </div>
    </Dialog>
  );
}
