import type { Conversation } from "../conversation.js";
import { after, blockRemover, isBareCommand } from "../injected-text.js";

const withoutInjections = blockRemover(
  "(?:environment|goal|codex_internal|in-app-browser)[_-]context",
  "user_instructions",
  "subagent_notification",
  "user_shell_command",
  "user_action",
  "turn_aborted",
  "hook_prompt",
  "heartbeat",
  "skill",
  "recommended_plugins",
);

const CLIENT_WORDS = new RegExp(
  `^(?:${[
    "# AGENTS\\.md instructions",
    "Another language model started to solve this problem",
    "You are performing a CONTEXT CHECKPOINT COMPACTION",
    "Generate a file named AGENTS\\.md that serves as",
    "Review the code changes against the base branch '[^']{1,200}'\\. (?:The merge base|Start by finding)",
    "Review the current code changes \\(staged, unstaged, and untracked files\\)",
    "Warning: (?:apply_patch was requested|The maximum number of unified exec)",
    "Automation: [^\\n]{0,200}\\nAutomation ID:",
    "</?image\\b[^>]{0,400}>$",
  ].join("|")})`,
);
const REPLAYED_PLAN = /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below[^\n]*)\n/;

/** Adds a user-role message to the conversation, separating what the person wrote from what the client inserted. */
export function addPrompt(conversation: Conversation, raw: string): void {
  // An editor puts its open files and selection first, under headings.
  const request = /^\s*# /.test(raw) ? (after(raw, "## My request for Codex:") ?? after(raw, "## My request:")) : undefined;
  const text = withoutInjections(request ?? raw);
  if (REPLAYED_PLAN.test(text)) conversation.plan(text.replace(REPLAYED_PLAN, ""));
  else if (!CLIENT_WORDS.test(text) && !isBareCommand(text)) conversation.user(text);
}
