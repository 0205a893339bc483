// Reads this machine's agent history and prints what Lerim learnt. It edits no client's config.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

function lerim(args, env, stdout = "inherit") {
  const run = spawnSync(process.execPath, [join(root, "dist", "cli.js"), ...args], {
    env,
    encoding: "utf8",
    stdio: ["ignore", stdout, "inherit"],
  });
  // Exit status 3 means that some sessions failed, which ingest has already reported.
  if (run.status !== 0 && run.status !== 3) process.exit(run.status ?? 1);
  return run.stdout;
}

const ask = (args, env) => JSON.parse(lerim([...args, "--json"], env, "pipe"));

/** Shows the brief of the project with the most sessions. */
function learnAndShow(env) {
  lerim(["ingest"], env);
  const [project] = ask(["status"], env).projects.sort((a, b) => b.indexed_sessions_count - a.indexed_sessions_count);
  const brief = project && ask(["context-brief", "show", "--project", project.project_id], env).content;
  console.log();
  if (brief) lerim(["context-brief", "show", "--project", project.project_id], env);
  else console.log("No rule was stated plainly in these sessions, so the brief is empty. They can all be searched.");
  console.log(
    "\nNext: `npm install -g . && lerim init`. It hands the brief to your agents, and gives them /lerim-learn (in Codex, $lerim-learn), which finds the rest.",
  );
}

function hasHistory(env) {
  const scratch = mkdtempSync(join(tmpdir(), "lerim-probe-"));
  const found = ask(["connect", "auto", "--dry-run"], { ...env, LERIM_HOME: scratch }).adapters;
  rmSync(scratch, { recursive: true });
  return found.some(({ session_count }) => session_count > 0);
}

if (hasHistory(process.env)) {
  learnAndShow(process.env);
} else {
  console.log("No agent history was found on this machine, so this runs on the bundled example sessions, in a scratch home.\n");
  const home = mkdtempSync(join(tmpdir(), "lerim-example-"));
  process.on("exit", () => rmSync(home, { recursive: true, force: true }));
  cpSync(join(root, "examples", "home"), home, { recursive: true });
  learnAndShow({ HOME: home, USERPROFILE: home, TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR });
}
