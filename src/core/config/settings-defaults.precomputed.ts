import { readSettings, type Settings } from "./settings.js";

/** Computed at build time, so that a home without a config file loads neither the TOML parser nor the schema. */
export const DEFAULT_SETTINGS: Settings = readSettings([]);
