import { serveOnStdio } from "../../mcp/stdio.js";
import type { Commands } from "../bind.js";

export const commands: Commands = {
  mcp: (command) => command.action(serveOnStdio),
};
