import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { keepCatchingUp } from "../background/schedule.js";
import { currentEnvironment, type Environment, resolvePath, WORKSPACE_VARIABLE } from "../core/environment.js";
import { LIMITS } from "../core/limits.js";
import { createServer } from "./server.js";

/** Serves until stdin closes. Nothing else may write to stdout. */
export function serveOnStdio(): void {
  // Zod's JIT compilation of each schema pays off only after thousands of messages.
  z.config({ jitless: true });
  // Leave room for JSON escaping, and for a trace just over the limit, which should get an error and not a closed pipe.
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: 4 * LIMITS.submissionBytes });
  const onerror = (error: Error): void => console.error(`lerim mcp: ${error.message.slice(0, 300)}`);
  serveStdio(() => createServer({ env: inWorkspace(currentEnvironment()) }), { transport, onerror });
  keepCatchingUp(currentEnvironment());
}

/**
 * Cursor starts an MCP server in the home folder, and passes the open folder in a variable. If no folder is open, the variable
 * holds an unexpanded `${…}`.
 */
function inWorkspace(env: Environment): Environment {
  const folder = env.vars[WORKSPACE_VARIABLE];
  return folder && !folder.includes("${") ? { ...env, cwd: resolvePath(env, folder) } : env;
}
