import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../core/config/config.js";
import { findFiles, foldersIn } from "../files.js";
import { isNormalisedFile } from "../traces/shapes/normalised.js";

export const PYTHON_STORE = "context.sqlite3";
export const PYTHON_CATALOG = join("index", "sessions.sqlite3");

export function pythonStore({ dataDir, settings }: Config): string {
  return settings.data.context_db_path || join(dataDir, PYTHON_STORE);
}

/** The files and folders of Python Lerim in this home that contain conversation text. */
export function pythonFiles(folder: string): string[] {
  const dated = (parent: string): string[] => foldersIn(join(folder, parent), []).filter((path) => /[\\/]\d{4}$/.test(path));
  const imports = findFiles([join(folder, "workspace", "imports")], {
    wanted: (name) => name.startsWith("trace_"),
    warnings: [],
  });
  const fixed = [PYTHON_STORE, PYTHON_CATALOG, join("cache", "traces"), join("workspace", "current")];
  return [
    ...fixed.map((name) => join(folder, name)).filter(existsSync),
    ...dated("workspace"),
    ...dated("logs"),
    ...(imports.some(({ path }) => !isNormalisedFile(path)) ? [join(folder, "workspace", "imports")] : []),
  ];
}
