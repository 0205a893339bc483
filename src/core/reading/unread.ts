import { plural } from "../text.js";

/** From this many unread sessions on, a reader is likely to find habits in them. */
export const MUCH_UNREAD = 5;

/** The wording to use when the person's client is not known. */
export const HOW_TO_LEARN = "type /lerim-learn in your agent (in Codex, $lerim-learn)";

/** What a person types to start learning in this client. Codex has no custom slash commands, and invokes a skill with `$`. */
export function learnCommandIn(client: string): string {
  return client === "codex" ? "$lerim-learn" : "/lerim-learn";
}

/** `how` is what to do, as in "type /lerim-learn in pi". */
export function unreadAdvice(sessions: number, scope: string, how: string): string {
  return `${plural(sessions, "conversation")} of ${scope} ${sessions === 1 ? "is" : "are"} unread. To learn the habits and decisions there, ${how}.`;
}
