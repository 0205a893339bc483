import { useLayoutEffect, useState } from "preact/hooks";

/** An observable value. A component subscribes to it with `useShared`. */
export interface Shared<Value> {
  get(): Value;
  set(value: Value): void;
  listeners: Set<(value: Value) => void>;
}

export function shared<Value>(initial: Value): Shared<Value> {
  let current = initial;
  const listeners = new Set<(value: Value) => void>();
  const set = (value: Value): void => {
    current = value;
    for (const listener of listeners) listener(value);
  };
  return { get: () => current, set, listeners };
}

export function useShared<Value>(source: Shared<Value>): Value {
  const [, follow] = useState(source.get());
  useLayoutEffect(() => {
    source.listeners.add(follow);
    follow(source.get());
    return () => void source.listeners.delete(follow);
  }, [source]);
  return source.get();
}

// `localStorage` is separate for each port. A cookie for localhost would be sent to every server on this machine.
function stored(key: string): Shared<string> {
  const value = shared(localStorage.getItem(key) ?? "");
  value.listeners.add((text) => localStorage.setItem(key, text));
  return value;
}

export const session = stored("session");
/** Why signing in failed or the session ended, for the sign-in page. Empty on a first visit. */
export const signInError = shared("");
/** `light`, `dark`, or empty to follow the system. */
export const theme = stored("theme");
/** The scope chosen in the menu, as `TYPE:NAME`, or empty for all. */
export const scope = stored("scope");
/** A counter that `reload` increments. Every `useOperation` fetches again when it changes. */
export const revision = shared(0);

session.listeners.add((secret) => secret && signInError.set(""));

export function reload(): void {
  revision.set(revision.get() + 1);
}
