import { parentPort, workerData } from "node:worker_threads";
import type { Config } from "../../core/config/config.js";
import { ownRules } from "../../core/redaction/own-rules.js";
import { withRules } from "../../core/redaction/redact.js";
import { requireSource } from "./connected-sources.js";
import { type Attempt, type ReadRequest, tryParsing } from "./session-cache.js";

const config: Config = workerData;

parentPort?.on("message", (requests: ReadRequest[]) => {
  const read = ({ agent, ref }: ReadRequest): Attempt => tryParsing(requireSource(agent), ref, config.dataDir);
  parentPort?.postMessage(withRules(ownRules(config), () => requests.map(read)));
});
