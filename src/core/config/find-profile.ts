import { LerimError } from "../errors.js";
import { BUNDLED_PROFILES } from "./bundled-profiles.js";
import type { Config } from "./config.js";
import { DEFAULT_PROFILE, type Profile } from "./profile.js";
import { readProfileFile } from "./profile-file.js";

/** Finds a bundled or a registered profile. A registered profile's file is read again on each call. */
export function findProfile(name: string, { settings }: Config): Profile {
  const id = name.trim().toLowerCase();
  const bundled = BUNDLED_PROFILES.find((candidate) => candidate.id === id);
  if (bundled) return bundled;
  const path = new Map(Object.entries(settings.profiles)).get(id);
  if (path) return { ...readProfileFile(path), id };
  const known = [...BUNDLED_PROFILES.map((candidate) => candidate.id), ...Object.keys(settings.profiles)].join(", ");
  throw new LerimError("not_found", `There is no profile "${name}". Use one of: ${known}.`);
}

export function profileOrDefault(name: string, config: Config): Profile {
  try {
    return findProfile(name, config);
  } catch {
    // A missing profile file must not stop stored rows from being read.
    return findProfile(DEFAULT_PROFILE, config);
  }
}
