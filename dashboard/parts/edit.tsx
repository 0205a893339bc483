import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { LIMITS } from "../../src/core/limits.js";
import { DURABLE_KINDS, type DurableKind, type MemoryRecord } from "../../src/core/record.js";
import { capitalised } from "../format.js";
import { reload } from "../state.js";
import { AppliesFields, conditionsOf } from "./applies.js";
import { Button, Dialog, Select } from "./controls.js";
import { attempt } from "./correct.js";

export function EditButton({
  record,
  label = "Edit",
  hotkey = "e",
}: {
  record: MemoryRecord;
  label?: string;
  hotkey?: string;
}): VNode {
  const [editing, setEditing] = useState(false);
  return (
    <>
      <Button hotkey={hotkey} onPress={() => setEditing(true)}>
        {label}
      </Button>
      {editing && <Editor record={record} onClose={() => setEditing(false)} />}
    </>
  );
}

function Editor({ record, onClose }: { record: MemoryRecord; onClose(): void }): VNode {
  const { record_id } = record;
  const [body, setBody] = useState(record.body);
  const [kind, setKind] = useState<string>(record.kind);
  const [applies, setApplies] = useState(record.applies);
  const [error, setError] = useState("");
  // A ref and not state: the second click of a double click arrives before the next render, and must not save again.
  const saving = useRef(false);
  const save = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (saving.current) return;
    const changes = {
      ...(body !== record.body && { body }),
      ...(kind !== record.kind && { kind: kind as DurableKind }),
      ...(applies !== record.applies && conditionsOf(applies)),
    };
    if (Object.keys(changes).length === 0) return onClose();
    saving.current = true;
    try {
      if (!(await attempt("edit", { record_id, ...changes }, { said: "Saved." }))) return;
      onClose();
      reload();
    } catch (failure) {
      setError((failure as Error).message);
    } finally {
      saving.current = false;
    }
  };
  return (
    <Dialog title="Edit record" onClose={onClose}>
      <form class="stack" onSubmit={save}>
        <textarea
          aria-label="What agents are told"
          rows={5}
          required
          maxLength={LIMITS.bodyCharacters}
          value={body}
          onInput={(event) => setBody(event.currentTarget.value)}
        />
        <AppliesFields applies={applies} onChange={setApplies} />
        <p class={error ? "problem" : "muted"} role="status">
          {error || "The quotes and the earlier wording stay in its history."}
        </p>
        <div class="actions">
          <Select
            label="Kind"
            value={kind}
            onChange={setKind}
            options={[...new Set([record.kind, ...DURABLE_KINDS])].map((one) => [one, capitalised(one)])}
          />
          <Button onPress={onClose}>Cancel</Button>
          <button type="submit" class="button primary">
            Save
          </button>
        </div>
      </form>
    </Dialog>
  );
}
