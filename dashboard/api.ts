import { useEffect, useState } from "preact/hooks";
import type { InputOf, ResultOf } from "../src/operations/framework/contract.js";
import type { OPERATIONS } from "../src/operations/index.js";
import { reload, revision, scope, session, shared, signInError, useShared } from "./state.js";

type Name = keyof typeof OPERATIONS;
export type Input<Chosen extends Name> = InputOf<(typeof OPERATIONS)[Chosen]>;
export type Result<Chosen extends Name> = ResultOf<(typeof OPERATIONS)[Chosen]>;

export interface Loading<Data> {
  /** The last result stays while the next one loads. */
  data?: Data;
  error?: string;
}

export interface Notice {
  text: string;
  failed?: boolean;
  undo?: () => Promise<unknown>;
}

export const notice = shared<Notice | undefined>(undefined);

/** Messages by HTTP status, for an internal error and for a reply that is not JSON, such as a proxy's error page. */
const FAILURES: Record<number, string> = {
  429: "The server is getting too many requests. Wait a minute, then try again.",
  500: "The server could not do this. For the cause, run on its machine: lerim logs",
};
const NO_ANSWER = "The server does not answer. Start it again with: lerim up";

export async function post<Reply>(path: string, body: object, signal?: AbortSignal): Promise<Reply> {
  const credential = session.get();
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${credential}` };
  const reply = await fetch(`api/${path}`, { method: "POST", headers, body: JSON.stringify(body), signal }).catch(
    () => undefined,
  );
  const result = await reply?.json().catch(() => undefined);
  if (!reply || !result) throw new Error(FAILURES[reply?.status ?? 0] ?? NO_ANSWER);
  if (reply.ok) return result;
  // A 401 signs the browser out only if it is for the current session, and not a late reply to an earlier one.
  if (reply.status === 401 && path !== "sign-in" && credential && credential === session.get()) {
    signInError.set(result.error);
    session.set("");
  }
  throw new Error(messageFor(result), { cause: reply.status });
}

function messageFor({ type, error = NO_ANSWER }: { type?: string; error?: string }): string | undefined {
  if (type === "failed") return FAILURES[500];
  // The API keeps this code in its message for programs that were written against Python Lerim.
  return error.startsWith("record_not_found:") ? "There is no such record. It may have been forgotten." : error;
}

/** Ends the session on the server, then clears it here. If the request fails, the browser stays signed in and says so. */
export function signOut(): Promise<void> {
  return post("sign-out", {}).then(
    () => {
      signInError.set("");
      session.set("");
    },
    (error: Error) => notice.set(session.get() ? { text: `You are still signed in. ${error.message}`, failed: true } : undefined),
  );
}

export function call<Chosen extends Name>(name: Chosen, input: Input<Chosen>, signal?: AbortSignal): Promise<Result<Chosen>> {
  return post(`operations/${name}`, input, signal);
}

export function useOperation<Chosen extends Name>(name: Chosen, input: Input<Chosen>): Loading<Result<Chosen>> {
  const [state, setState] = useState<Loading<Result<Chosen>>>({});
  const [asked, current] = [JSON.stringify(input), useShared(revision)];
  useEffect(() => {
    const leaving = new AbortController();
    call(name, JSON.parse(asked), leaving.signal).then(
      (data) => leaving.signal.aborted || setState({ data }),
      (error: Error) => leaving.signal.aborted || setState({ error: error.message }),
    );
    return () => leaving.abort();
  }, [name, asked, current]);
  return state;
}

/** The scope that the person has chosen, as an operation's input. */
export function useScope(): { scope: string } {
  return { scope: useShared(scope) || "all" };
}

/** Runs a change, shows its result or error in the toast, and reloads the page's data. Returns whether it succeeded. */
export async function act<Done>(
  change: () => Promise<Done>,
  said: string | ((done: Done) => string),
  undo?: Notice["undo"],
): Promise<boolean> {
  try {
    const done = await change();
    notice.set({ text: typeof said === "string" ? said : said(done), undo });
    return true;
  } catch (error) {
    notice.set({ text: (error as Error).message, failed: true });
    return false;
  } finally {
    reload();
  }
}
