#!/usr/bin/env node
import { runCompiled } from "../core/compiled.js";

process.argv.splice(2, Infinity, "mcp");
runCompiled(__filename, "program", ["mcp"]);
