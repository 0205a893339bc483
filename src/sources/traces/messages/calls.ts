import { ownUserId, perCustomerSessionId } from "../../../core/customer.js";
import { digest } from "../../../core/hash.js";
import type { JsonObject } from "../../../core/json.js";
import type { Turn } from "../../../core/session.js";
import { forCustomer } from "../help-desk.js";
import type { Conversation } from "../shape.js";
import { History } from "./replay.js";

/** A span, a run or a logged request: something that took messages in and gave messages out. */
export interface Call {
  /** `step` is the application's own code, such as a chain or an agent, which may wrap calls to a model. */
  type: "model" | "step";
  /** Shared by the calls that served one request. */
  trace?: string;
  conversation?: string;
  /** The customer whom it served. */
  user?: string;
  id?: string;
  parent?: string;
  at: string | null;
  input: Turn[];
  output: Turn[];
  metadata?: JsonObject;
}

/** Rebuilds conversations from logged calls. Each call may replay the history, and a replayed message is kept once. */
export function conversationsOf(calls: Call[]): Conversation[] {
  const conversations: Conversation[] = [];
  // Keyed by the conversation's id or, if it has none, by the hash of all its messages so far.
  const open = new Map<string, { history: History; conversation: Conversation }>();
  for (const trace of tracesOf(calls)) {
    const turns = traceTurns(trace);
    if (!turns.some(isProse)) continue;
    const id = trace.find((call) => call.conversation)?.conversation;
    const user = trace.find((call) => call.user)?.user;
    const holder = id && ownUserId(open.get(id)?.conversation ?? {});
    const names = id ? [user && holder && holder !== user ? perCustomerSessionId(id, user) : id] : prefixHashes(turns, user);
    const continued = names.findLast((name) => open.has(name)) ?? "";
    const history = open.get(continued)?.history ?? new History();
    const metadata = trace.find((call) => call.metadata)?.metadata;
    const conversation = open.get(continued)?.conversation ?? {
      id: id ?? trace[0]?.trace,
      startedAt: trace[0]?.at,
      metadata,
      turns: history.turns,
    };
    if (user) conversation.metadata = forCustomer(user, conversation.metadata);
    if (!continued) conversations.push(conversation);

    // If the server keeps the history, a request has only new turns, so add them all, even if they repeat earlier words.
    if (id && continued && !replaysHistory(trace))
      for (const turn of turns.filter(({ speaker }) => speaker !== "system")) history.add(turn);
    else history.replay(turns);
    open.delete(continued);
    open.set(names.at(-1) ?? "", { history, conversation });
  }
  return conversations;
}

/** The turns without the replayed history: the user's last message and all that follows, plus any system prompt. */
export function withoutReplayedHistory(turns: Turn[]): Turn[] {
  const asked = turns.findLastIndex(isUser);
  const start = turns.findLastIndex((turn, at) => at < asked && !isUser(turn) && turn.speaker !== "system") + 1;
  return turns.filter(({ speaker }, at) => at >= start || speaker === "system");
}

export function tracesOf(calls: Call[]): Call[][] {
  const traces = new Map<unknown, Call[]>();
  const inOrder = calls.every(({ at }) => at) ? calls.toSorted((a, b) => Date.parse(a.at ?? "") - Date.parse(b.at ?? "")) : calls;
  for (const call of inOrder) {
    const trace = traces.get(call.trace ?? call) ?? [];
    traces.set(call.trace ?? call, trace);
    trace.push(call);
  }
  return [...traces.values()];
}

function traceTurns(trace: Call[]): Turn[] {
  const models = trace.filter(({ type }) => type === "model");
  const steps = trace.filter(({ type, input }) => type === "step" && input.some(isUser));
  const stepIds = new Set(steps.map(({ id }) => id));
  const outer = steps.find(({ parent }) => !parent) ?? steps.find(({ parent }) => !stepIds.has(parent));
  const question = outer?.input.findLast(isUser);
  const prompts = models.flatMap(({ input }) => input.filter(isUser));
  const isAsked =
    question && prompts.some(({ text }) => text.includes(question.text) && (text === question.text || /\s/.test(question.text)));

  const history = new History();
  const add = (call: Call, said: Turn[]) => history.replay(said.map((turn) => ({ ...turn, at: turn.at ?? call.at })));
  if (outer && prompts.length === 0) add(outer, outer.input);
  for (const call of models) add(call, [...(isAsked ? withUnwrappedQuestion(call.input, question) : call.input), ...call.output]);
  const answered = models.some(({ output }) => output.some(({ speaker }) => speaker === "assistant"));
  if (outer && !answered) add(outer, outer.output);
  return history.turns;
}

/** Replaces a prompt that the application built with the person's question inside it, or drops it if it contains none. */
function withUnwrappedQuestion(input: Turn[], question: Turn): Turn[] {
  const prompt = input.findLast(isUser);
  if (!prompt || input.some((turn) => isUser(turn) && turn.text === question.text)) return input;
  return input.flatMap((turn) => (turn !== prompt ? [turn] : turn.text.includes(question.text) ? [question] : []));
}

/** A hash for each prefix of a conversation's messages, by which a later request that replays them is recognised. */
export function prefixHashes(turns: Turn[], user = ""): string[] {
  let history = user;
  return turns.filter(isProse).map(({ speaker, text }) => {
    history = digest(history, speaker, text);
    return history;
  });
}

function replaysHistory(trace: Call[]): boolean {
  const opening = trace.find(({ type, input }) => type === "model" && input.length > 0) ?? trace[0];
  return opening?.input.some(({ speaker }) => speaker === "assistant" || speaker === "tool") ?? false;
}

function isUser({ speaker }: Turn): boolean {
  return speaker === "user";
}

export function isProse({ speaker }: Turn): boolean {
  return speaker === "user" || speaker === "assistant";
}
