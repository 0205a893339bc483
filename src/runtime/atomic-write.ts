// The build puts this file in a chunk of its own, because the package loads `worker_threads`, which most hooks do not need.
import writeFileAtomic from "write-file-atomic";

/** Writes a temporary file and renames it over the path. */
export const writeAtomically: typeof writeFileAtomic.sync = writeFileAtomic.sync;
