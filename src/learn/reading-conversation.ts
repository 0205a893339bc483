import type { StoredTurn } from "../core/session.js";

const READING_TOOL = /lerim_learn_(?:next|submit)\b/;
const READING_COMMAND = /^\S+ (?:.*?(?:&&|;|\||-l?c) ["']?)?(?:\w+=\S* |npx (?:-y )?)*(?:\S*\/)?lerim learn (?:next|submit)\b/;

/**
 * The turns before an agent began to read Lerim's digest. Later turns repeat other conversations, so learning from them would
 * count those words twice, with the wrong date and speaker. The prompt that asked for the reading is dropped too. A slash command
 * with no arguments leaves no turn, so the last prompt may belong to earlier work: it is kept if it was answered and does not
 * name Lerim.
 */
export function beforeReading(turns: StoredTurn[]): StoredTurn[] {
  const call = turns.findIndex(isReadingCall);
  if (call < 0) return turns;
  const prompt = turns.slice(0, call).findLastIndex(({ speaker }) => speaker === "user");
  if (prompt < 0) return [];
  const { metadata, text } = turns[prompt] as StoredTurn;
  const answered = turns.slice(prompt, call).some(({ speaker }) => speaker === "assistant");
  return turns.slice(0, answered && !/\blerim/i.test(metadata?.command ?? text) ? call : prompt);
}

function isReadingCall({ speaker, text, metadata }: StoredTurn): boolean {
  if (speaker !== "tool" || metadata?.failed || metadata?.instruction_edit || !text.includes("lerim")) return false;
  return READING_TOOL.test(metadata?.tool ?? "") || READING_COMMAND.test(text);
}
