import { useEffect, useState } from "preact/hooks";
import { call, type Loading, type Result, useScope } from "./api.js";
import { useRoute } from "./route.js";
import { revision, shared, useShared } from "./state.js";

export type Summary = Result<"overview">;

const POLL_MILLISECONDS = 10_000;
const SETTLE_MILLISECONDS = 600;

const tick = shared(0);
let settling: ReturnType<typeof setTimeout> | undefined;

/** Fetches the counts again, and none of the page's other data. Debounced, so that a quick run of verdicts costs one request. */
export function recountSoon(): void {
  clearTimeout(settling);
  settling = setTimeout(recount, SETTLE_MILLISECONDS);
}

/** Polls the counts while the tab is visible, since hooks and the server's schedule ingest without notifying the page. */
export function watchSummary(): () => void {
  const timer = setInterval(recount, POLL_MILLISECONDS);
  addEventListener("focus", recount);
  document.addEventListener("visibilitychange", recount);
  return () => {
    clearInterval(timer);
    removeEventListener("focus", recount);
    document.removeEventListener("visibilitychange", recount);
  };
}

/** The chosen scope's counts, kept current. A poll that fails leaves the last ones on screen. */
export function useSummary(days?: number): Loading<Summary> {
  const [state, setState] = useState<Loading<Summary> & { scope?: string }>({});
  const { scope } = useScope();
  useEffect(() => {
    const leaving = new AbortController();
    call("overview", { scope, days }, leaving.signal).then(
      (data) => leaving.signal.aborted || setState({ scope, data }),
      ({ message }: Error) =>
        leaving.signal.aborted || setState((last) => (last.scope === scope && last.data ? last : { scope, error: message })),
    );
    return () => leaving.abort();
  }, [scope, days, useRoute().page, useShared(revision), useShared(tick)]);
  return state.scope === scope ? state : {};
}

function recount(): void {
  if (!document.hidden) tick.set(tick.get() + 1);
}
