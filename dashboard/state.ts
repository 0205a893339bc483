import { useLayoutEffect, useState } from "preact/hooks";

/** A value that any part of the page can read and follow. */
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

// Storage belongs to one port, where a cookie would be sent to every server on this machine.
function stored(key: string): Shared<string> {
  const value = shared(localStorage.getItem(key) ?? "");
  value.listeners.add((text) => localStorage.setItem(key, text));
  return value;
}

export const session = stored("session");
/** Why the browser is not signed in, where there is more to say than that it never was. */
export const signInError = shared("");
/** Empty to follow the system. */
export const theme = stored("theme");
/** As operations take it; empty for all. */
export const scope = stored("scope");
/** Raised after each change, so that whatever is on screen loads again. */
export const revision = shared(0);

session.listeners.add((secret) => secret && signInError.set(""));

export function reload(): void {
  revision.set(revision.get() + 1);
}
