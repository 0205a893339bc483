import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { plural } from "../../src/core/text.js";
import { number } from "../format.js";
import { stepThroughRows, useKeys } from "../keys.js";
import { Icon } from "./icon.js";

export const PAGE_SIZE = 50;

interface Field {
  label: string;
  value: string;
  onChange(value: string): void;
}

interface Action {
  tone?: "primary" | "danger";
  /** A key that presses it. */
  hotkey?: string;
  /** Act on every click. By default the second click of a double click is ignored, since it could answer the next item. */
  repeats?: boolean;
  onPress(): unknown;
  children: ComponentChildren;
}

/** A button that ignores presses until the promise from `onPress` has resolved. */
export function Button({ tone, hotkey, repeats, onPress, children }: Action): VNode {
  const [busy, setBusy] = useState(false);
  const press = async (): Promise<void> => {
    if (busy) return;
    setBusy(true);
    await onPress();
    setBusy(false);
  };
  useKeys(hotkey ? { [hotkey]: press } : {});
  return (
    <button
      type="button"
      class={`button ${tone ?? ""}`}
      aria-disabled={busy}
      aria-keyshortcuts={hotkey || undefined}
      onClick={({ detail }) => (repeats || detail < 2) && press()}
    >
      {children}
      {hotkey && (
        <span class="key" aria-hidden="true">
          {hotkey}
        </span>
      )}
    </button>
  );
}

/** A search field. Enter and the down arrow call `onStep`, which by default focuses the first row of the list. */
export function Search({ label, value, onChange, onStep = stepThroughRows }: Field & { onStep?(step: number): unknown }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.select() });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    onStep(event.shiftKey ? -1 : 1);
  };
  return (
    <label class="search">
      <Icon name="search" />
      <input
        ref={field}
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <span class="key" aria-hidden="true">
        /
      </span>
    </label>
  );
}

export function Select({
  label,
  value,
  options,
  onChange,
}: Field & { options: (readonly [value: string, name: string])[] }): VNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {options.map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** Its value is a number of days. */
export function PeriodSelect(field: Omit<Field, "label">): VNode {
  return (
    <Select
      label="Period"
      {...field}
      options={[
        ["30", "30 days"],
        ["90", "90 days"],
        ["365", "12 months"],
      ]}
    />
  );
}

export function Pager({
  noun,
  total,
  capped,
  offset,
  size = PAGE_SIZE,
  onChange,
}: {
  noun: string;
  total: number;
  capped: boolean;
  offset: number;
  size?: number;
  onChange(offset: number): void;
}): VNode {
  useLayoutEffect(() => {
    if (offset > 0 && offset >= total) onChange(Math.max(0, Math.ceil(total / size) - 1) * size);
  }, [total]);
  const range = total > size ? `${number(offset + 1)}–${number(Math.min(total, offset + size))} of ` : "";
  return (
    <div class="pager">
      <span role="status">
        {range}
        {capped && "the latest "}
        {plural(total, noun)}
      </span>
      {total > size && (
        <span class="actions">
          <button
            type="button"
            class="button small"
            aria-label="Previous page"
            disabled={offset === 0}
            onClick={() => onChange(Math.max(0, offset - size))}
          >
            <Icon name="back" />
          </button>
          <button
            type="button"
            class="button small"
            aria-label="Next page"
            disabled={offset + size >= total}
            onClick={() => onChange(offset + size)}
          >
            <Icon name="next" />
          </button>
        </span>
      )}
    </div>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => void setTimeout(() => opener?.focus());
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}
