import { join } from "node:path";
import { applicationData, pathVariable, xdgConfig } from "../../core/environment.js";
import { asObject } from "../../core/json.js";
import { sessionOf, subagentTurns, textOf } from "../conversation.js";
import { attempt } from "../files.js";
import { reading, source } from "../source.js";
import { cliTurns } from "./cli-store.js";
import { composerTurns } from "./editor.js";
import { messageTurns } from "./messages.js";
import { type CursorRef, scanCursor } from "./scan.js";
import { transcriptTurns } from "./transcripts.js";
import { folderWorkedIn } from "./worked-in.js";
import { splitHost, tabTurns } from "./workspace.js";

const READERS = { composer: composerTurns, tab: tabTurns, cli: cliTurns, transcript: transcriptTurns };

export const cursor = source<CursorRef>({
  id: "cursor",
  name: "Cursor",
  aliases: ["cursor-cli", "cursor-agent"],
  defaultRoots(env) {
    const editor = join(applicationData(env), "Cursor", "User", "globalStorage");
    const home = pathVariable(env, "CURSOR_CONFIG_DIR");
    return home ? [editor, home] : [editor, join(env.home, ".cursor"), join(xdgConfig(env), "cursor", "chats")];
  },
  scan: scanCursor,
  read: ({ id, chat, subagents, cwd }) =>
    reading(chat.path, (warnings) => {
      const own = READERS[chat.store](chat, warnings);
      const delegated = subagents.flatMap((subagent) =>
        subagentTurns(subagent.id, attempt(subagent.path, warnings, () => READERS[subagent.store](subagent, warnings)) ?? []),
      );
      const { startedAt = null, title, branch } = chat;
      const place = cwd ? splitHost(cwd) : { cwd: folderWorkedIn(own, chat.folderKey) ?? null };
      return sessionOf({ id, ...place, startedAt, title, git: { branch }, turns: [...own, ...delegated] });
    }),
  cached: true,
  transcript: {
    recognises: (values) => values.some(isTranscriptLine),
    parse: (values) => sessionOf({ id: "", cwd: null, startedAt: null, turns: messageTurns(values) }),
  },
});

function isTranscriptLine(value: unknown): boolean {
  const { role, message } = asObject(value);
  return role === "user" && textOf(asObject(message).content).includes("<user_query>");
}
