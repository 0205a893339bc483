import { currentEnvironment } from "../core/environment.js";

async function main(words: string[]): Promise<void> {
  if (words[0] === "catch-up") return (await import("../operations/capture/catch-up.js")).catchUp(currentEnvironment());
  if (words.join(" ") === "mcp") return (await import("../mcp/stdio.js")).serveOnStdio();
  return (await import("./program.js")).runProgram(words);
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

// Node exits silently when its event loop is empty, even with `main` still pending. That can happen when `fetch` loses a
// connection just as it starts.
function reportUnfinished(): void {
  console.error("lerim: The command stopped before it had finished, perhaps because a connection was dropped. Try again.");
  process.exitCode = 1;
}

process.once("beforeExit", reportUnfinished);
void main(process.argv.slice(2)).then(() => process.off("beforeExit", reportUnfinished));
