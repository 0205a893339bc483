import type { Profile } from "../../core/config/profile.js";
import { facesCustomers } from "../../core/customer.js";
import { LIMITS } from "../../core/limits.js";
import type { Draft } from "../../core/record.js";
import { givesCredential } from "../../core/redaction/credential.js";
import type { StoredSession, StoredTurn } from "../../core/session.js";
import { shorten } from "../../core/text.js";
import { sharedCount, stems } from "../../text/words.js";
import { authorityOf } from "../authority.js";
import { settledCause } from "./causes.js";
import { type Rule, rulesIn, tidy } from "./rules.js";

const TAKES_BACK =
  /^\W*(?:(?:oh|no|wait|actually|sorry|hm+|ok)\W+)*(?:scra(?:tch|p) (?:that|it)|(?:forget|ignore|disregard) (?:that|what i (?:just )?said)|i take that back)\b/i;
/** A statement is dropped as noise if it has this share of the words of one of the profile's `reject_as_noise` entries. */
const NOISE_SHARE = 0.4;

/** The local extractor: drafts records from unmistakable wording, in the conversation's own words, without a model. */
export function extractLocally({ turns }: Pick<StoredSession, "turns">, profile: Profile): Draft[] {
  const isCoding = profile.id === "coding";
  const spoken = turns.filter(isSpoken);
  const prompts = spoken.filter((turn) => authorityOf(turn, profile) === "person");
  const drafts = prompts.flatMap((turn, at) =>
    takesBack(prompts[at + 1])
      ? []
      : rulesIn(turn.text, !isCoding, facesCustomers(profile)).flatMap((rule) => draftOf(rule, turn)),
  );
  // Root causes are not kept from coding sessions: there they explain a bug that the same session goes on to fix.
  const cause = isCoding
    ? undefined
    : settledCause(spoken.filter((turn) => ["person", "assistant"].includes(authorityOf(turn, profile))));
  if (cause) drafts.push({ kind: "fact", role: "failure_mode", ...worded(tidy(cause.quote)), citations: [cause] });

  const noise = drafts.length > 0 ? profile.reject_as_noise.map(stems) : [];
  const isNoise = (body: string): boolean =>
    noise.some((entry) => sharedCount(entry, stems(body)) >= Math.max(1, NOISE_SHARE * entry.size));
  return drafts.filter(({ body }) => !isNoise(body) && !givesCredential(body));
}

/**
 * For a session that was extracted up to turn `last` and has grown, the turn after which extraction must resume. A new prompt can
 * retract the prompt before it, and outside coding any turn can disprove an earlier cause, so there the result is 0.
 */
export function resumeAfterTurn({ turns }: Pick<StoredSession, "turns">, profile: Profile, last: number): number {
  if (profile.id !== "coding") return 0;
  const prompts = turns.filter((turn) => isSpoken(turn) && authorityOf(turn, profile) === "person");
  const next = prompts.findIndex(({ turn }) => turn > last);
  return takesBack(prompts[next]) ? (prompts[next - 1]?.turn ?? 1) - 1 : last;
}

function takesBack(prompt: StoredTurn | undefined): boolean {
  return prompt !== undefined && TAKES_BACK.test(prompt.text.slice(0, 80));
}

function isSpoken({ speaker, metadata }: StoredTurn): boolean {
  return speaker !== "tool" && !metadata?.subagent && metadata?.note !== true;
}

function draftOf({ kind, force, body, quote }: Rule, { turn }: StoredTurn): Draft[] {
  if (force === "reminder") return [];
  // Only standing rules get `always`. A scope can have more policies than fit in a brief, so policies rank after those rules.
  const applies = force === "standing" && kind !== "fact" ? { always: true } : undefined;
  return [{ kind, ...worded(body), applies, unsure: force === "instruction", citations: [{ turn, quote }] }];
}

function worded(body: string): Pick<Draft, "title" | "body"> {
  return { title: shorten(body, LIMITS.titleCharacters), body };
}
