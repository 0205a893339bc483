// Installs the build tools if they are missing, then builds. It needs only Node, so it works in a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

function run(args, env) {
  // All output goes to stderr, since commands such as `npm pack --json` print their result on stdout.
  const { status } = spawnSync(process.execPath, args, { cwd: root, env, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (!existsSync(join(root, "node_modules", "esbuild"))) {
  // An outer `npm install -g` or `npm pack --dry-run` would hand its settings down to this install.
  const inherited = /^npm_config_(?:global|prefix|global_prefix|location|dry_run|omit)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  run([process.env.npm_execpath, "ci", "--ignore-scripts", "--include=dev", "--global=false", "--no-audit", "--no-fund"], env);
}
run([join(root, "scripts", "build.mjs"), "--types"], process.env);
