import { blockRemover, inside, isBareCommand } from "../injected-text.js";

const withoutInjections = blockRemover(
  "[a-z_]{1,40}_(?:info|files|tools|status|data|layout|skills|context|notification|selection|commands|transcripts|instructions)",
  "rules",
  "timestamp",
);
const CLIENT_WORDS =
  /^(?:Briefly inform the user about the task result|\[Previous conversation summary\]|Your conversation was summarized)/;
const PLAN_BUTTON = "Implement the plan as specified, it is attached for your reference";

/** The part of a user-role message that the person typed, if any. */
export function typedPrompt(message: string): string | undefined {
  // Remove attached files first: they precede the prompt, and may themselves contain a `<user_query>` tag.
  const rest = message.startsWith("<user_query>") ? message : withoutInjections(message);
  const query = inside(rest, "user_query");
  if (query === undefined && /^<[a-z]+_[a-z_]+[\s>]/.test(rest)) return undefined;
  return ownWords(query ?? rest);
}

export function ownWords(text: string): string | undefined {
  return CLIENT_WORDS.test(text) || text.includes(PLAN_BUTTON) || isBareCommand(text) ? undefined : text;
}
