import { useLayoutEffect } from "preact/hooks";

/** Binds single-key shortcuts. They are ignored in a form field, while a dialog is open, and when a held key repeats. */
export function useKeys(actions: Record<string, (() => unknown) | undefined>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const busy = (event.target as Element).closest("input, textarea, select") || document.querySelector("dialog[open]");
      const action = actions[event.key];
      if (!action || busy || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

/** Moves the focus along the links of the page's list. */
export function stepThroughRows(step: number): HTMLElement | undefined {
  const rows = [...document.querySelectorAll<HTMLElement>("main a.row")];
  const from = rows.indexOf(document.activeElement as HTMLElement);
  const next = rows[(from < 0 ? rows.findIndex((row) => row.ariaCurrent === "true") : from) + step];
  next?.focus();
  return next;
}
