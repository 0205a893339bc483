import { localDay } from "../../../core/time.js";
import { withAbsoluteDates } from "../../../text/time/dates.js";
import { namesTime, periodIn, withoutPeriod } from "../../../text/time/periods.js";
import { type Citation, saidAt } from "./citations.js";
import { quotedSentences } from "./sources.js";

/**
 * The reason that the quotes do not give the period with which a claim opens or ends, or undefined if they may. A reader turns
 * "this Friday" into a date, so dates are not looked for word by word. They are compared wherever code can read a quote's own.
 */
export function whyNotThatPeriod(body: string, citations: Citation[]): string | undefined {
  if (withoutPeriod(body) === body) return undefined;
  const timed = citations.filter((one) => one.voice !== "none" && namesTime(quotedSentences(one)));
  if (timed.length === 0) return "The quotes give no date. Quote where it is said, or leave the period out.";
  const faults = timed.map((one) => {
    const said = saidAt(one.session, one.turn);
    const [claimed, stated] = [body, withAbsoluteDates(quotedSentences(one), said)].map((text) => periodIn(text, said));
    const edge = (["starts_at", "ends_at"] as const).find(
      (key) => claimed?.[key] && stated?.[key] && claimed[key] !== stated[key],
    );
    return (
      edge && `By the quote it ${edge === "ends_at" ? "ends" : "starts"} on ${localDay(stated?.[edge] ?? said)}. Give that day.`
    );
  });
  return faults.every(Boolean) ? faults[0] : undefined;
}
