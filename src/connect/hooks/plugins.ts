import type { Launcher } from "../../runtime/launcher.js";

export const PLUGIN_HEADING = "// Written by `lerim connect`, which replaces any edit. To take it out: lerim connect remove";

/** A plugin only passes its client's events to the hook commands, so it need not change when Lerim does. */
export function pluginSource(body: string, agent: string, { node, script, home }: Launcher): string {
  return `${PLUGIN_HEADING} ${agent} --mode plugin
import { execFile } from "node:child_process";

const LAUNCH = ${JSON.stringify([node, script])};
const FLAGS = ${JSON.stringify(["--agent", agent, ...(home ? ["--lerim-home", home] : [])])};

// Resolves to the text to inject or the reason to refuse a tool call, or to nothing. A fault in Lerim never reaches the agent. \`tell\` shows the person a notice.
function hook(command, payload, tell) {
  return new Promise((resolve) => {
    const child = execFile(LAUNCH[0], [LAUNCH[1], "hook", command, ...FLAGS], { timeout: 20000, windowsHide: true }, (_, output) => {
      try {
        const { hookSpecificOutput, systemMessage } = JSON.parse(output);
        resolve(hookSpecificOutput?.additionalContext ?? hookSpecificOutput?.permissionDecisionReason);
        if (systemMessage) Promise.resolve(tell(systemMessage)).catch(() => {});
      } catch {
        resolve(undefined);
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify({ ...payload, shows_messages: Boolean(tell) }));
  }).catch(() => undefined);
}

// The tools that change something, and with "read" those that a record can apply to.
const ACTING = /^(?:bash|edit|multiedit|write|patch|apply_patch)$/;
const before = (tool_name, tool_input) => ({ hook_event_name: "PreToolUse", tool_name, tool_input });
const after = (tool_name, tool_input, tool_response, failed) =>
  ({ hook_event_name: failed ? "PostToolUseFailure" : "PostToolUse", tool_name, tool_input, tool_response });
${body}`;
}

/** Reads back from a plugin's source the Node binary, script and flags that it runs. */
export function pluginLaunch(source: string): string[] {
  return [...source.matchAll(/^const (?:LAUNCH|FLAGS) = (\[".*"\]);/gm)].flatMap(([, words = "[]"]) => JSON.parse(words));
}

export const OPENCODE_PLUGIN = `
export const Lerim = async ({ directory, client }) => {
  const briefs = new Map();
  const pending = new Set();
  const toast = (message) => client.tui.showToast({ body: { message, variant: "info", duration: 15000 } });
  const tell = process.argv.includes("run") ? undefined : toast;
  const call = (command, id, more) => hook(command, { session_id: id, cwd: directory, ...more }, tell);
  const brief = (id) => briefs.get(id) ?? briefs.set(id, call("session-start", id, { source: "resume" })).get(id);

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const text = sessionID && (await brief(sessionID));
      if (text) output.system.push(text);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await brief(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = await call("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\\n") });
      if (text) parts.push({ id: parts.at(-1).id + "L", sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const refusal = ACTING.test(tool) && (await call("tool", sessionID, before(tool, args)));
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string" || !(ACTING.test(tool) || tool === "read")) return;
      const text = await call("tool", sessionID, after(tool, args, tool === "bash" ? result.output : "", result.metadata?.exit));
      if (text) result.output += "\\n\\n" + text;
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.compacted") briefs.set(id, call("session-start", id, { source: "compact" }));
      if (type !== "session.idle") return;
      const ending = call("session-end", id).then(() => pending.delete(ending));
      pending.add(ending);
    },
    // OpenCode does not wait for event handlers, but it waits for this.
    dispose: async () => {
      await Promise.all(pending);
    },
  };
};
`;

export const PI_EXTENSION = `
export default function lerim(pi) {
  const teller = ({ hasUI, ui }) => (hasUI ? (text) => ui.notify(text, "info") : undefined);
  const call = (command, context, more) =>
    hook(command, { session_id: context.sessionManager.getSessionId(), cwd: context.cwd, ...more }, teller(context));
  const hidden = (content) => ({ customType: "lerim", content, display: false });

  pi.on("before_agent_start", async ({ prompt }, context) => {
    const text = await call("prompt", context, { prompt });
    return text ? { message: hidden(text) } : undefined;
  });
  pi.on("tool_call", async ({ toolName, input }, context) => {
    const reason = ACTING.test(toolName) && (await call("tool", context, before(toolName, input)));
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", async ({ toolName, input, content, isError }, context) => {
    if (!ACTING.test(toolName) && toolName !== "read") return undefined;
    const output = toolName === "bash" || isError ? content.map((part) => part.text ?? "").join("\\n") : "";
    const text = await call("tool", context, after(toolName, input, output, isError));
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });
  pi.on("session_compact", async (_, context) => {
    const text = await call("session-start", context, { source: "compact" });
    if (text) pi.sendMessage(hidden(text));
  });
  pi.on("agent_end", async (_, context) => {
    await call("session-end", context);
  });
}
`;
