// The HTTP client. It imports only types, so it runs wherever there is `fetch`.

import type { InputOf, ResultOf } from "./operations/framework/contract.js";
import type { OPERATIONS } from "./operations/index.js";

type Operations = typeof OPERATIONS;
type Options<Name extends keyof Operations, Given extends string = never> = Omit<InputOf<Operations[Name]>, Given>;
type Reply<Name extends keyof Operations> = Promise<ResultOf<Operations[Name]>>;

const RETRYABLE_STATUSES = [429, 502, 503, 504];
const [FIRST_PAUSE, LONGEST_PAUSE, LONGEST_RETRY_AFTER] = [0.5, 8, 60];

export interface ClientOptions {
  /** Default: `LERIM_URL`, else the local server. */
  url?: string;
  /** Default: `LERIM_TOKEN`. */
  token?: string;
  /** The default scope for calls that give none, such as `domain:support`. */
  scope?: string;
  /** Seconds that one attempt may take. */
  timeout?: number;
  /** How many times a call is retried if it gets no answer or is told to wait. A retried call still takes effect only once. */
  retries?: number;
}

export type ForgetTarget = { record_id?: string; session_id?: string; user_id?: string; dry_run?: boolean };

export interface LerimClient {
  /** Resolves once the trace is saved, or with `wait` once it has been extracted. */
  submitTrace(trace: string | object, options?: Options<"traceSubmit", "trace_text">): Reply<"traceSubmit">;
  /** What has become of a trace that was submitted without `wait`, by its `submitted_trace_path`. */
  submission(path: string, options?: Options<"submissionShow", "name">): Reply<"submissionShow">;
  /** The records and the passages of conversation that bear on a question. */
  search(query: string, options?: Options<"search", "query">): Reply<"search">;
  /** The scope's rules, decisions and facts, then the customer's own, as Markdown for a system prompt. */
  brief(options?: Options<"brief">): Reply<"brief">;
  /** An answer from records and past conversations, with citations. */
  answer(question: string, options?: Options<"answer", "question">): Reply<"answer">;
  /** A page of records, the last updated first. */
  listRecords(options?: Options<"recordsList">): Reply<"recordsList">;
  /** Adds a record. A customer's own is served at once; a shared one is only suggested until a person accepts it. */
  remember(body: string, options?: Options<"remember", "body">): Reply<"remember">;
  /** Erases one record, one session, or one customer in every scope of the token. It cannot be undone. */
  forget(target: ForgetTarget): Reply<"forget">;
  /** Says that a record was used, correct, wrong or confirmed. */
  feedback(
    recordId: string,
    signal: InputOf<Operations["feedback"]>["signal"],
    options?: Options<"feedback", "record_id" | "signal">,
  ): Reply<"feedback">;
}

/** `type` is the server's stable code, or `unreachable`. `status` is the HTTP status, if a reply came. */
export class LerimClientError extends Error {
  override readonly name = "LerimClientError";
  readonly type: string;
  readonly status: number | undefined;

  constructor(type: string, message: string, status?: number, options?: ErrorOptions) {
    super(message, options);
    this.type = type;
    this.status = status;
  }
}

type Outcome = { response: Response; text: string } | { cause: unknown };

/** A client for a Lerim server. There is nothing to close. */
export function connectLerim({ scope, timeout = 60, retries = 5, ...given }: ClientOptions = {}): LerimClient {
  const vars = globalThis.process?.env ?? {};
  const url = (given.url || vars.LERIM_URL || "http://127.0.0.1:8765").trim().replace(/\/+$/, "");
  const token = (given.token || vars.LERIM_TOKEN || "").trim();
  if (!/^https?:\/\//i.test(url)) throw new LerimClientError("usage", "The server's address must start with http:// or https://");
  if (!token)
    throw new LerimClientError("usage", "There is no token. Pass one or set LERIM_TOKEN. To make one, run: lerim token create");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };

  async function send<Result>(operation: string, input: object): Promise<Result> {
    const request = { method: "POST", headers, body: JSON.stringify(input), redirect: "manual" } as const;
    for (let attempt = 0; ; attempt++) {
      const outcome = await fetch(`${url}/api/operations/${operation}`, {
        ...request,
        signal: AbortSignal.timeout(Math.ceil(timeout * 1000)),
      })
        .then(async (response): Promise<Outcome> => ({ response, text: await response.text() }))
        .catch((cause): Outcome => ({ cause }));
      const seconds = attempt < retries ? pauseAfter(outcome, attempt) : undefined;
      if (seconds === undefined) return resultOf(outcome) as Result;
      await new Promise((resume) => setTimeout(resume, seconds * 1000));
    }
  }
  const scoped = <Asked extends { scope?: string; project?: string }>(options?: Asked): object => ({
    ...options,
    scope: options?.scope ?? (options?.project ? undefined : scope),
  });
  const withIdempotencyKey = (options?: { idempotency_key?: string }): object => ({
    idempotency_key: options?.idempotency_key ?? crypto.randomUUID(),
  });
  return {
    submitTrace(trace, options) {
      const trace_text = typeof trace === "string" ? trace : JSON.stringify(trace);
      return send("traceSubmit", {
        ...scoped(options),
        ...withIdempotencyKey(options),
        wait: options?.wait ?? false,
        trace_text,
      });
    },
    search: (query, options) => send("search", { ...scoped(options), query }),
    brief: (options) => send("brief", scoped(options)),
    submission: (name, options) => send("submissionShow", { ...options, name }),
    answer: (question, options) => send("answer", { ...scoped(options), question }),
    listRecords: (options) => send("recordsList", scoped(options)),
    remember: (body, options) => send("remember", { ...scoped(options), body }),
    async forget({ record_id: record, session_id: session, user_id, dry_run }) {
      // With none of the three ids, the server would take the request as one to forget a whole scope.
      if ([record, session, user_id].filter(Boolean).length !== 1)
        throw new LerimClientError("usage", "Say what to forget, with one of record_id, session_id and user_id.");
      return send("forget", { record, session, user_id, scope: session ? scope : undefined, dry_run, yes: true });
    },
    feedback: (record_id, signal, options) => send("feedback", { ...options, ...withIdempotencyKey(options), record_id, signal }),
  };
}

function pauseAfter(outcome: Outcome, attempt: number): number | undefined {
  if ("response" in outcome) {
    if (!RETRYABLE_STATUSES.includes(outcome.response.status)) return undefined;
    const asked = outcome.response.headers.get("retry-after") ?? "";
    if (/^\d+$/.test(asked)) return Math.min(Number(asked), LONGEST_RETRY_AFTER);
  }
  return (Math.min(FIRST_PAUSE * 2 ** attempt, LONGEST_PAUSE) * (1 + Math.random())) / 2;
}

function resultOf(outcome: Outcome): object {
  if ("cause" in outcome) {
    const message = `The server did not answer (${outcome.cause}). Check that it is running, and its address.`;
    throw new LerimClientError("unreachable", message, undefined, outcome);
  }
  const { status, ok } = outcome.response;
  const body = parsed(outcome.text);
  if (!body || !(ok || body.type)) {
    const message = `The reply (status ${status}) is not Lerim's. Check the address, and any proxy in between.`;
    throw new LerimClientError("unreachable", message, status);
  }
  if (body.error) throw new LerimClientError(body.type ?? "failed", String(body.message ?? body.error), status);
  return body;
}

function parsed(text: string): { error?: unknown; type?: string; message?: string } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
