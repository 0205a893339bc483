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
  /** In a dry run, called for each session that would be stored. */
  onWouldStore?: OnWouldStore;
  config: Config;
  env: Environment;
  progress(progress: Progress): Promise<void>;
}
