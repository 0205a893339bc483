import type { Progress } from "../operations/framework/operation.js";

const WIDTH = 24;
const REDRAW_MILLISECONDS = 80;
const CLEAR_LINE = "\r\x1b[2K";

export interface ProgressBar {
  show(progress: Progress): void;
  clear(): void;
}

/** A progress bar on stderr, if that is a terminal. It is redrawn on each step, since synchronous reads would block a timer. */
export function progressBar(): ProgressBar {
  let drawn = 0;
  return {
    show({ stage, done, total }) {
      if (!process.stderr.isTTY || Date.now() - drawn < REDRAW_MILLISECONDS) return;
      drawn = Date.now();
      const filled = Math.min(WIDTH, Math.round((WIDTH * done) / total));
      const bar = total > 0 ? ` ${"█".repeat(filled)}${"░".repeat(WIDTH - filled)} ${done}/${total}` : "…";
      process.stderr.write(`${CLEAR_LINE}${stage}${bar}`);
    },
    clear() {
      if (drawn > 0) process.stderr.write(CLEAR_LINE);
    },
  };
}
