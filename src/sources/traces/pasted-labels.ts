import { BARE_USERS, CUSTOMERS } from "../../core/config/bundled-profiles.js";
import { PASSES_ON, POINTS, SAYS } from "../../text/paste/cues.js";
import type { TraceContext } from "./reader.js";
import { outsiderRole, speakerOf } from "./roles.js";

/** A speaker's name at the start of a line of text. */
export interface Label {
  line: number;
  length: number;
  role: string;
  name?: string;
  time?: string;
  /** The label is not a known speaker's, or may have been pasted, so its turn is unvouched. */
  unknown?: true;
}

const ENDING_CHARACTERS = 300;

/**
 * Filters out staff labels that a customer may have pasted, since plain text cannot escape them. A label is dropped, leaving its
 * text in the customer's message, if that message introduces a quotation or if only this label has no time. A later label in the
 * same paste, or one after reported speech, is kept but marked `unknown`.
 */
export function withPastes(labels: Label[], lines: string[], reader: TraceContext): Label[] {
  const roleOf = ({ role }: Label): string => reader.roleMap.get(role) ?? role;
  const isStaff = (label: Label): boolean => speakerOf(roleOf(label)) === "user" && !isOutside(label);
  const isOutside = (label: Label): boolean => {
    const role = reader.roleMap.get(label.role) === "user" ? label.role : roleOf(label);
    return [...CUSTOMERS, ...BARE_USERS].includes(outsiderRole(role) ?? role);
  };
  const isTimed = labels.every((label) => label.time || label.unknown || isStaff(label));

  const kept: Label[] = [];
  let paste: "none" | "open" | "quoted" = "none";
  for (const [index, label] of labels.entries()) {
    const [before, speaker] = [labels[index - 1], kept.at(-1)];
    const isAfterOutsider = speaker !== undefined && isOutside(speaker);
    const ending = before && isOutside(before) ? lines.slice(before.line, label.line).join("\n").slice(before.length).trim() : "";
    if (opensQuotation(ending)) paste = "open";
    if (!isStaff(label)) {
      // The paste may include the agent's lines too, so it ends only at an agent reply that follows a staff label.
      const isReply = speakerOf(roleOf(label)) === "assistant";
      if (isReply && paste === "quoted") paste = "none";
      kept.push(isReply && isAfterOutsider && paste === "open" ? { ...label, unknown: true } : label);
      continue;
    }
    const isPasted = (isAfterOutsider && paste !== "none") || (isTimed && !label.time && speaker?.time);
    const isDoubted = paste !== "none" || reportsSpeech(ending);
    if (isPasted || isDoubted)
      reader.warn(
        "unknown_role",
        `The label on line ${label.line + 1} may have been pasted by the customer, so it sets no rule.`,
      );
    if (!isPasted) kept.push(isDoubted ? { ...label, unknown: true } : label);
    if (paste === "open") paste = "quoted";
  }
  return kept;
}

function opensQuotation(message: string): boolean {
  return /[:：]\s*["“«]?$|\s["“«]$/.test(message.slice(-ENDING_CHARACTERS));
}

function reportsSpeech(message: string): boolean {
  const sentence =
    message
      .slice(-ENDING_CHARACTERS)
      .split(/(?<=[.!?])\s+/)
      .at(-1) ?? "";
  return (
    POINTS.test(sentence) && (SAYS.test(sentence) || PASSES_ON.test(sentence) || /\b(?:told|transcript|paste)\b/i.test(sentence))
  );
}
