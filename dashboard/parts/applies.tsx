import type { VNode } from "preact";
import type { Applies } from "../../src/core/records/applies.js";

const LISTS = [
  ["files", "Files", "db/migrations/**"],
  ["commands", "Commands", "git push"],
  ["errors", "Errors", "database is locked"],
] as const;

/** When a record is served: in every brief, or for files, commands and errors, one to a line. */
export function AppliesFields({ applies, onChange }: { applies: Applies | null; onChange(applies: Applies): void }): VNode {
  return (
    <fieldset class="applies">
      <legend>When agents get it</legend>
      {!applies && <small>Nothing is set, so it goes into the brief when there is room.</small>}
      <label class="whole">
        <input
          type="checkbox"
          checked={applies?.always}
          onChange={(event) => onChange({ ...applies, always: event.currentTarget.checked })}
        />{" "}
        In every brief
      </label>
      {LISTS.map(([key, label, example]) => (
        <label key={key}>
          {label}, one to a line
          <textarea
            rows={2}
            placeholder={example}
            value={applies?.[key]?.join("\n") ?? ""}
            onInput={(event) => onChange({ ...applies, [key]: event.currentTarget.value.split("\n") })}
          />
        </label>
      ))}
    </fieldset>
  );
}

/** The fields as input for `edit`. Every list is sent, so that an emptied one is cleared; blank lines are dropped. */
export function conditionsOf(applies: Applies | null): Applies {
  const lists = LISTS.map(([key]) => [key, applies?.[key]?.filter((line) => line.trim() !== "") ?? []]);
  return { always: applies?.always ?? false, ...Object.fromEntries(lists) };
}
