import type { Config } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import type { ConnectedSource } from "./capture/connected-sources.js";
import type { Wanted } from "./capture/discover.js";
import type { OnWouldStore, Progress } from "./report.js";

export interface IngestPlan extends Wanted {
  sources: ConnectedSource[];
  /** Limits extraction to these agents' jobs. */
  agents?: string[];
  maxSessions?: number;
  extract: boolean;
  dryRun: boolean;
  /** In a dry run, told of each session that would be stored, with its key if some of it is. */
  onWouldStore?: OnWouldStore;
  config: Config;
  env: Environment;
  progress(progress: Progress): Promise<void>;
}
