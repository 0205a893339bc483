import { createHash } from "node:crypto";
import { basename, relative, sep } from "node:path";
import { LerimError, type Warning } from "../../core/errors.js";
import { findFiles } from "../files.js";
import { fileRef, type Listing, type SessionRef, type Source, source } from "../source.js";
import { readTraceFile, type TraceOptions } from "./read.js";

export const TRACE_FOLDERS = "custom";

const TRACE_FILE = /\.(?:json|jsonl|ndjson|traj|txt|md|log|csv|tsv)$/i;
const NOT_A_TRACE = /^(?:readme|license|changelog)\b|^\._|\.lerim-submission\.json$/i;

/** The folders that were added with `--type custom`, as a source whose references are files. A file may hold many sessions. */
export function traceFolders(optionsFor: (path: string) => TraceOptions, ownHome: string): Source {
  return source({
    id: TRACE_FOLDERS,
    name: "Trace folders",
    aliases: [],
    defaultRoots: () => [],
    scan: (roots) => scan(roots, ownHome),
    read({ id, path }) {
      // Files are rejected here and not in `scan`, so that the warning appears once and not at every ingest.
      const reason = reasonToSkip(basename(path));
      if (reason)
        return { session: null, warnings: [{ code: "unknown_layout", message: `${path} was skipped: ${reason}`, path }] };
      try {
        // A file that grows must stay the same session, so the id comes from its path and not its content.
        const fallbackId = (index: number): string => (index === 0 ? id : `${id}_${index + 1}`);
        const { sessions, warnings } = readTraceFile(path, { ...optionsFor(path), fallbackId });
        const located = warnings.map((warning) => ({ ...warning, path, message: `${path}: ${warning.message}` }));
        return { session: sessions[0] ?? null, others: sessions.slice(1), warnings: located };
      } catch (error) {
        // A file with no messages is only a warning: exports keep lists of users and channels beside their conversations.
        if (!(error instanceof LerimError && error.code === "not_found")) throw error;
        return { session: null, warnings: [{ code: "unknown_layout", message: error.message, path }] };
      }
    },
  });
}

function reasonToSkip(name: string): string | undefined {
  if (NOT_A_TRACE.test(name)) return "its name says that it is no trace. If it is one, rename it.";
  return TRACE_FILE.test(name)
    ? undefined
    : "only JSON, JSONL, CSV, TSV and text files are read. If it is a trace, save it as one.";
}

function scan(roots: string[], ownHome: string): Listing {
  const warnings: Warning[] = [];
  const enter = (name: string, parent: string): boolean => ![ownHome, ...roots].includes(parent + sep + name);
  const refs = roots.flatMap((root): SessionRef[] =>
    findFiles([root], { wanted: () => true, enter, warnings }).map((file) => fileRef(runId(root, file.path), file)),
  );
  return { refs, warnings };
}

/** A file's id, computed as Python Lerim does. */
function runId(root: string, path: string): string {
  const place = `${root}\0${relative(root, path).replaceAll(sep, "/")}`;
  return `custom_${createHash("sha1").update(place).digest("hex").slice(0, 20)}`;
}
