import { join } from "node:path";
import { pathVariable } from "../../core/environment.js";
import type { Warning } from "../../core/errors.js";
import { findFiles, narrowed } from "../files.js";
import { readLog } from "../session-log.js";
import { fileRef, newestOfEach, source } from "../source.js";
import { idInName, isPiHeader, parseEntries, readEntries } from "./entries.js";

const transcript = { recognises: (values: unknown[]) => values.some(isPiHeader), parse: parseEntries };

export const pi = source({
  id: "pi",
  name: "pi",
  aliases: ["pi-coding-agent"],
  defaultRoots: (env) => [
    pathVariable(env, "PI_CODING_AGENT_SESSION_DIR") ??
      join(pathVariable(env, "PI_CODING_AGENT_DIR") ?? join(env.home, ".pi", "agent"), "sessions"),
  ],
  scan(roots) {
    const warnings: Warning[] = [];
    const files = findFiles(narrowed(roots, "sessions", "agent/sessions"), {
      wanted: (name) => name.endsWith(".jsonl"),
      warnings,
    });
    return { refs: newestOfEach(files.map((file) => fileRef(idInName(file.path), file))), warnings };
  },
  read: (ref, bookmarks) => readLog("pi", ref, transcript, (warnings) => readEntries(ref.path, warnings, bookmarks)),
  transcript,
});
