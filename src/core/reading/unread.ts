import { plural } from "../text.js";

/** From this many unread sessions on, a reader is likely to find habits in them. */
export const MUCH_UNREAD = 5;

/** For where it is not known which client the person uses. */
export const HOW_TO_LEARN = "type /lerim-learn in your agent (in Codex, $lerim-learn)";

/** What starts a reading in the client with this id. Codex has no commands of the user's own, and calls a skill with `$`. */
export function learnCommandIn(client: string): string {
  return client === "codex" ? "$lerim-learn" : "/lerim-learn";
}

/** `how` is what to do, as in "type /lerim-learn in pi". */
export function unreadAdvice(sessions: number, scope: string, how: string): string {
  return `${plural(sessions, "conversation")} of ${scope} ${sessions === 1 ? "is" : "are"} unread. To learn the habits and decisions there, ${how}.`;
}
