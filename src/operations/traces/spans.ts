import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { importLater } from "../../background/imports.js";
import { facesCustomers, ownUserId } from "../../core/customer.js";
import { LerimError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { underProfile } from "../../core/redaction/personal.js";
import { addSeconds, now } from "../../core/time.js";
import { predatesErasure } from "../../ingest/capture/apply-tombstones.js";
import { gatherSpans, hasMessages } from "../../ingest/inbox/spans.js";
import { readPauses } from "../../runtime/pause.js";
import { type Call, tracesOf, withoutReplayedHistory } from "../../sources/traces/messages/calls.js";
import { batchesIn } from "../../sources/traces/opentelemetry/otlp.js";
import type { Span } from "../../sources/traces/opentelemetry/spans.js";
import { createReader } from "../../sources/traces/reader.js";
import { roleMapOf } from "../../sources/traces/roles.js";
import { callsOf } from "../../sources/traces/shapes/opentelemetry.js";
import { savedCallsText } from "../../sources/traces/shapes/saved-calls.js";
import { prepareSubmission } from "../../sources/traces/submissions/manifest.js";
import type { Caller } from "../framework/contract.js";
import { operation, perform } from "../framework/operation.js";
import { isLimited } from "../framework/permit.js";
import { runTask } from "../server/tasks.js";
import { senderOf } from "./submissions.js";
import { profileFor, rememberProfile } from "./trace-profile.js";
import { refuseExcluded, registerScope, targetInputs, targetOf } from "./trace-target.js";

/**
 * A model call's span repeats the conversation's earlier messages. For this long after a pause or a customer's erasure, that
 * history is stripped, since it may hold the paused or erased text.
 */
const REPLAY_SECONDS = 7 * 86_400;
const REFUSALS = ["forbidden", "usage", "not_found", "ambiguous", "wrong_state"];
const PAUSED = "Spans from while Lerim was paused are not kept.";
const ERASED = "Spans from before their customer was erased are not kept.";
const TOO_LARGE = `A trace holds more than ${megabytes(LIMITS.submissionBytes)} of messages, so its further spans are not kept.`;
const DAMAGED = "Some spans have no ids, or cannot be decoded.";
const NO_MESSAGES = "These calls to a model hold no messages. Turn on the instrumentation's capture of message content.";

/** The content of an OTLP partial-success response. With `rejected` at 0, the message is only a warning. */
export interface Receipt {
  rejected: number;
  message: string;
}

export const spansSubmit = operation({
  summary: "Submit OpenTelemetry spans. Each trace is saved at once, and imported when it is whole.",
  access: "write",
  scopeSafe: true,
  hostPaths: { message: "text" },
  submits: true,
  spansCustomers: true,
  input: z.object({
    spans: z.custom<Span[]>(),
    scope: targetInputs.scope,
    source_profile: targetInputs.source_profile,
    source_name: targetInputs.source_name,
  }),
  async run({ spans, source_name, ...asked }, context): Promise<Receipt[]> {
    const { config, env } = context;
    const scope = asked.scope || (isLimited(context) ? undefined : `domain:${source_name || "default"}`);
    const target = targetOf({ ...asked, scope }, context);
    refuseExcluded(target, context);
    // Spans do not say whether their user is staff or a customer, so outside a project assume a customer unless a profile is set.
    const profile = await profileFor(target, target.scope_type !== "project", context);
    const reader = createReader(roleMapOf(profile), []);
    const { periods } = readPauses(env);
    const isPaused = ({ at }: Call): boolean => periods.some(({ from, to }) => !to || (at !== null && at >= from && at <= to));
    const all = [
      ...new Map(spans.flatMap((span) => callsOf(span, reader)).map((call) => [`${call.trace} ${call.id}`, call])).values(),
    ];
    const calls = all.filter((call) => !isPaused(call));
    const receipts: Receipt[] = calls.length < all.length ? [{ rejected: all.length - calls.length, message: PAUSED }] : [];
    if (calls.some(({ type }) => type === "model") && !calls.some(hasMessages))
      receipts.push({ rejected: 0, message: NO_MESSAGES });
    if (calls.length === 0) return receipts;

    const [store, registered] = [await context.store(), await registerScope(target, context)];
    if (facesCustomers(profile)) await rememberProfile(registered, profile, context);
    const lately = addSeconds(now(), -REPLAY_SECONDS);
    const source = { source_profile: profile.id, profile_assumed: false, source_name: source_name || "opentelemetry" };
    const request = {
      ...target,
      ...source,
      ...senderOf(target, context),
      session_id: null,
      filename_hint: null,
      force: false,
      append: true,
    };
    for (const trace of tracesOf(calls)) {
      // Yield to the event loop between traces, so that a large batch does not block other requests.
      await nextTurn();
      const user = ownUserId({ metadata: { user_id: trace.find((call) => call.user)?.user } });
      if (await predatesErasure(store, user, [registered.scope_id], [trace[0]?.at ?? undefined])) {
        receipts.push({ rejected: trace.length, message: ERASED });
        continue;
      }
      const mayReplay =
        periods.some(({ to = "" }) => to > lately) || (await predatesErasure(store, user, [registered.scope_id], [lately]));
      const text = savedCallsText(
        mayReplay
          ? trace.map((call) => ({
              ...call,
              input: withoutReplayedHistory(call.input),
              output: withoutReplayedHistory(call.output),
            }))
          : trace,
      );
      if (Buffer.byteLength(text) > LIMITS.submissionBytes) {
        receipts.push({ rejected: trace.length, message: TOO_LARGE });
        continue;
      }
      const fields = { ...request, ...(user && { user_ids: [user] }) };
      const gathered = await underProfile(profile, () => {
        const submission = prepareSubmission(text, fields, { idempotencyKey: `spans ${trace[0]?.trace}` });
        return gatherSpans(store, config.dataDir, trace, submission);
      });
      if (gathered.type === "too_large") receipts.push({ rejected: trace.length, message: TOO_LARGE });
      if (gathered.type === "waiting" && !store.traits.hasWorkers)
        importLater(env, () => perform(runTask, { task: { submission: gathered.name } }, { env }), {
          inOrder: true,
          afterSeconds: gathered.seconds,
        });
    }
    return receipts;
  },
});

/** Handles an OTLP export request, one resource's spans at a time. The request fails only if every resource is refused. */
export async function receiveExport(
  request: JsonObject,
  defaults: { scope?: string; source_profile?: string },
  caller: Caller,
): Promise<Receipt> {
  const [batches, receipts, refusals] = [batchesIn(request), [] as Receipt[], [] as LerimError[]];
  for (const { spans, damaged, service, scope = defaults.scope, source_profile = defaults.source_profile } of batches) {
    if (damaged > 0) receipts.push({ rejected: damaged, message: DAMAGED });
    try {
      receipts.push(...(await perform(spansSubmit, { spans, scope, source_profile, source_name: service }, caller)));
    } catch (error) {
      if (!(error instanceof LerimError && REFUSALS.includes(error.code))) throw error;
      refusals.push(error);
      receipts.push({ rejected: spans.length, message: error.message });
    }
  }
  if (refusals[0] && refusals.length === batches.length) throw refusals[0];
  return {
    rejected: receipts.reduce((sum, { rejected }) => sum + rejected, 0),
    message: [...new Set(receipts.map(({ message }) => message))].join(" "),
  };
}
