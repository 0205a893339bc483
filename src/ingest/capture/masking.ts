import type { Config } from "../../core/config/config.js";
import { findProfile } from "../../core/config/find-profile.js";
import { underProfile } from "../../core/redaction/personal.js";
import { sanitise } from "../../core/redaction/sanitise.js";
import type { Session } from "../../core/session.js";
import { attempt } from "../../sources/files.js";

/**
 * Masks personal details in a sanitised session, if its profile asks for that. A broken profile is reported later, by extraction.
 */
export function maskedFor(profileId: string, session: Session, config: Config): Session {
  const profile = attempt(profileId, [], () => findProfile(profileId, config));
  return profile?.mask_personal ? underProfile(profile, () => sanitise(session)) : session;
}
