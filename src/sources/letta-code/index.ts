import { basename, dirname, join } from "node:path";
import { pathVariable } from "../../core/environment.js";
import type { Warning } from "../../core/errors.js";
import { fileName, findFiles, narrowed } from "../files.js";
import { readLog } from "../session-log.js";
import { fileRef, newestOfEach, source } from "../source.js";
import { isLettaRow, parseRows } from "./rows.js";

const transcript = { recognises: (values: unknown[]) => values.some(isLettaRow), parse: parseRows };

export const lettaCode = source({
  id: "letta-code",
  name: "Letta Code",
  aliases: ["letta"],
  defaultRoots: (env) => [pathVariable(env, "LETTA_TRANSCRIPT_ROOT") ?? join(env.home, ".letta", "transcripts")],
  scan(roots) {
    const warnings: Warning[] = [];
    const named = new Set([
      "transcript.jsonl",
      ...roots.filter((root) => fileName(root).endsWith(".jsonl")).map((root) => fileName(root)),
    ]);
    const files = findFiles(narrowed(roots, "transcripts"), { wanted: (name) => named.has(name), warnings });
    return { refs: newestOfEach(files.filter(({ size }) => size > 0).map((file) => fileRef(idOf(file.path), file))), warnings };
  },
  read: (ref) => readLog("Letta Code", ref, transcript),
  transcript,
});

/** Every agent has a conversation named `default`, so the id is `<agent>/<conversation>`. */
function idOf(path: string): string {
  if (fileName(path) !== "transcript.jsonl") return fileName(path, ".jsonl");
  return `${basename(dirname(dirname(path)))}/${basename(dirname(path))}`;
}
