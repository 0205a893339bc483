/** The id prefix of change sets that come from a person's correction. */
export const CORRECTION_PREFIX = "fix";
/** The same for the change set of a `curate` run. */
export const CURATION_PREFIX = "curate";

/** The net effect of a change set on one record. `flagged` means a conflict with another record, for a person to settle. */
export type EffectKind =
  | "added"
  | "suggested"
  | "accepted"
  | "restored"
  | "reworded"
  | "confirmed"
  | "replaced"
  | "overridden"
  | "released"
  | "merged"
  | "retired"
  | "flagged";

export interface Effect {
  effect: EffectKind;
  record_id: string;
  body: string;
  /** Its wording before, if that changed. */
  was?: string;
  /** The record that replaced it or overrides it, or that it was merged into. */
  by?: { record_id: string; body: string };
}

const LABELS: Record<EffectKind, [done: string, planned: string]> = {
  added: ["Added", "Would be added"],
  suggested: ["Waits for review", "Would wait for review"],
  accepted: ["Now served", "Would be served"],
  restored: ["Served again", "Would be served again"],
  reworded: ["Reworded", "Would be reworded"],
  confirmed: ["Confirmed", "Would be confirmed"],
  replaced: ["Replaced", "Would be replaced"],
  overridden: ["Gives way for a period", "Would give way for a period"],
  released: ["No longer gives way", "Would no longer give way"],
  merged: ["Merged as a repeat", "Would be merged as a repeat"],
  retired: ["Retired", "Would be retired"],
  flagged: ["May conflict", "May conflict"],
};

export function effectLabel(effect: EffectKind, done = true): string {
  return LABELS[effect][done ? 0 : 1];
}

/** Whether a record starts or stops being served, or leaves the review queue. */
export function changesStanding({ effect }: Effect): boolean {
  return effect !== "flagged" && effect !== "confirmed" && effect !== "reworded";
}
