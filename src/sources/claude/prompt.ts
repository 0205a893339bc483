import type { TurnMetadata } from "../../core/session.js";
import type { Conversation } from "../conversation.js";
import { after, before, blockRemover, inside, isBareCommand } from "../injected-text.js";
import { withPastesQuoted } from "./pastes.js";

const withoutReminders = blockRemover();
const withoutInjections = blockRemover(
  "ide_[a-z_]{1,30}",
  "local-command-[a-z]{1,12}",
  "bash-[a-z]{1,12}",
  "[a-z-]{1,30}-hook",
  "task-notification",
  "teammate-message",
  "system_instruction",
  "system-instruction",
  "uploaded_files",
);
// A message that starts with one of these tags is entirely the client's: the text after the tag is advice for the model.
const NOTICE =
  /^\s*<(?:[a-z-]{1,30}-notification|(?:teammate|cross-session|agent)-message|mcp-[a-z-]{1,30}|scheduled-task|fork-boilerplate|bash-std[a-z]{3}|channel source|tick)\b/;

const CLIENT_WORDS = new RegExp(
  `^(?:${[
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Operation stopped by hook:",
    "\\w{1,30} hook (?:feedback|blocking error)",
    "Unknown (?:slash command|skill|command):",
    "Continue from where you left off\\.$",
    "Tool loaded\\.$",
    "Warmup$",
    "\\[Image(?::| source:| #)[^\\]]{0,400}\\]$",
    "Your task is to create a detailed summary of the conversation",
    "Another Claude session sent a message",
    '\\{"(?:task_id|type)":',
  ].join("|")})`,
);
// The arguments of these commands choose a setting, and are not addressed to the agent.
const SETTING_COMMANDS = /^\/?(?:model|effort|rename|resume|config|theme|color|plugins?|mcp|login|export|add-dir|fast|copy)$/;
const REPLAYED_PLAN = "Implement the following plan:";

/** Adds a user-role message to the conversation, separating what the person wrote from what the client inserted. */
export function addPrompt(conversation: Conversation, raw: string, metadata?: TurnMetadata): void {
  const text = NOTICE.test(withoutReminders(raw)) ? "" : withoutInjections(withPastesQuoted(raw));
  if (text.startsWith("[Request interrupted by user")) conversation.interruption();
  else if (text.startsWith("This session is being continued from a previous conversation")) conversation.compaction();
  else if (/^<command-(?:name|message|args)>/.test(text)) {
    const command = inside(text, "command-name") ?? "";
    if (!SETTING_COMMANDS.test(command)) conversation.user(inside(text, "command-args"), { ...metadata, command });
  } else if (text.startsWith(`${REPLAYED_PLAN}\n`)) {
    const feedback = "\n\nUser feedback on this plan:";
    conversation.plan(before(before(text.slice(REPLAYED_PLAN.length), feedback), "\n\nIf you need specific details from before"));
    conversation.user(after(text, feedback));
  } else if (!CLIENT_WORDS.test(text) && !isBareCommand(text)) {
    conversation.user(inside(text, "user-memory-input") ?? text, metadata);
  }
}

/**
 * Whether a failed result is the person's refusal. A failed command's output cannot match, since it starts with its exit code.
 */
export function isRefusal(result: string): boolean {
  return /^(?:The user doesn't want to (?:proceed|take this action)|Permission for this tool use was denied)/.test(result);
}

export function refusalReason(result: string): string | undefined {
  const said = after(result, "the user said:") ?? after(result, "reason for the rejection:") ?? "";
  const reason = withoutInjections(before(said, "\n\nNote: The user's next message may contain"));
  return /^The user (?:wants to clarify these|has indicated they have provided enough)/.test(reason) ? undefined : reason;
}
