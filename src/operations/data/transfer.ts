import { createWriteStream, renameSync, rmSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { resolvePath } from "../../core/environment.js";
import { LerimError, messageOf } from "../../core/errors.js";
import { finishForgetting } from "../../forget/forget.js";
import { markdownExport } from "../../recall/markdown-export.js";
import { statOf } from "../../sources/files.js";
import type { ExportRow } from "../../store/transfer/export-rows.js";
import { asLines, customerRows, exportLines, readExport } from "../../transfer/export-file.js";
import { type Imported, importLines } from "../../transfer/import-lines.js";
import { importPythonHome, type Switched } from "../../transfer/python-home.js";
import { importPauses } from "../../transfer/safeguards.js";
import type { Context } from "../framework/contract.js";
import { withInputFile } from "../framework/input-file.js";
import { choice, userId } from "../framework/inputs.js";
import { operation } from "../framework/operation.js";
import { visibleScopes } from "../framework/permit.js";
import { MANIFEST_PATHS } from "../traces/submission-import.js";

export interface ImportReport extends Imported, Partial<Switched> {
  error: boolean;
  source: "export" | "python";
  path: string;
}

export const exportData = operation({
  summary: "Write out everything, or all of one customer: as JSONL that import reads back, or the records as Markdown.",
  access: "host",
  spansCustomers: true,
  input: z.object({
    format: choice(["jsonl", "markdown"]).default("jsonl").describe("How to write it"),
    output: z.string().min(1).optional().describe("A file to write. Default: standard output"),
    user_id: userId.optional().describe("Only this customer's conversations and memory"),
  }),
  async run({ format, output, user_id }, context) {
    const { config, env } = context;
    const path = output && output !== "-" ? resolvePath(context.env, output) : null;
    await (await context.store()).snapshot((store) => {
      const rows = (): AsyncIterable<string> =>
        user_id ? asLines(customerRows(store, config.dataDir, user_id)) : exportLines(store, config.dataDir, env);
      const text = format === "jsonl" ? rows() : markdownExport(store, user_id);
      return path ? writeAtomically(text, path) : toStandardOutput(text);
    });
    return { format, path };
  },
});

export const customerExport = operation({
  summary: "Give all that is held of one customer, in every scope that the caller may see, as the lines of an export.",
  access: "read",
  scopeSafe: true,
  hostPaths: {
    rows: {
      ...{ name: "text", error: "text", cwd: "path", source_path: "path", anchors: "path" },
      versions: { state: { anchors: "path" } },
      manifest: MANIFEST_PATHS,
    },
  },
  spansCustomers: true,
  input: z.object({ user_id: userId.describe("The customer") }),
  async run({ user_id }, context) {
    const rows: ExportRow[] = [];
    await (await context.store()).snapshot(async (store) => {
      for await (const row of customerRows(store, context.config.dataDir, user_id, visibleScopes(context))) rows.push(row);
    });
    return { rows };
  },
});

export const importData = operation({
  summary: "Add what an export or a Python Lerim home holds. Doing it twice changes nothing more.",
  access: "host",
  input: z.object({ path: z.string().min(1).describe("An export, - for standard input, or Python Lerim's home folder") }),
  async run({ path: typed }, context): Promise<ImportReport> {
    const path = resolvePath(context.env, typed);
    const stats = typed === "-" ? undefined : statOf(path);
    if (typed !== "-" && !stats) throw new LerimError("not_found", `There is nothing at ${path}. Check the path.`);
    const store = await context.store();
    const imported = stats?.isDirectory()
      ? await importPythonHome(store, context.config, context.env, path)
      : await withInputFile(typed, context.env, (file, name) => importExport(file, name, context));
    const { notes } = await finishForgetting(store, context.config);
    const problems = [...imported.problems, ...notes];
    return { error: problems.length > 0, source: stats?.isDirectory() ? "python" : "export", path, ...imported, problems };
  },
});

async function importExport(file: string, name: string, context: Context): Promise<Imported> {
  const unread: string[] = [];
  const imported = await importLines(await context.store(), context.config, readExport(file, name, unread));
  const [first] = readExport(file, name, []);
  importPauses(first?.value, context.env);
  return { ...imported, problems: [...unread, ...imported.problems] };
}

/** Writes to a temporary file and renames it, so that an earlier export at the path is replaced only by a complete one. */
async function writeAtomically(text: AsyncIterable<string>, path: string): Promise<void> {
  // A device or a pipe is written to, never replaced.
  const target = statOf(path)?.isFile() === false ? path : `${path}.${process.pid}`;
  try {
    await pipeline(text, createWriteStream(target, { mode: 0o600 }));
    if (target !== path) renameSync(target, path);
  } catch (cause) {
    if (target !== path && statOf(target)) rmSync(target);
    if (cause instanceof LerimError) throw cause;
    throw new LerimError(
      "input_invalid",
      `${path} cannot be written (${messageOf(cause)}). Check its folder and the free space.`,
      { cause },
    );
  }
}

async function toStandardOutput(text: AsyncIterable<string>): Promise<void> {
  await pipeline(text, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}
