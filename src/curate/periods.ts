import type { Period } from "../core/record.js";

type Dated = Period & { said_at: string };

/**
 * Of two contradicting records, the one that overrides the other during its period. `apart` if their periods do not overlap, and
 * undefined if the later record replaces the earlier for good.
 */
export function overriderOf<Record extends Dated>(earlier: Record, later: Record): Record | "apart" | undefined {
  if (endsBefore(earlier, later) || endsBefore(later, earlier)) return "apart";
  // A statement about the present does not cancel a change that was announced for a later date.
  if (earlier.starts_at && earlier.starts_at > startOf(later)) return earlier;
  return later.ends_at || startOf(later) > later.said_at ? later : undefined;
}

/** The changes to a record's period when it is said again. A repeat with no dates clears the period only if it has ended. */
export function renewedPeriod(known: Dated, again: Dated): Partial<Period> {
  if (again.said_at < known.said_at) return {};
  if (known.ends_at && known.ends_at < again.said_at) return { starts_at: again.starts_at, ends_at: again.ends_at };
  return {
    ...(again.ends_at && { ends_at: again.ends_at }),
    ...(known.starts_at && again.starts_at && { starts_at: again.starts_at }),
  };
}

export function withOverridden(overrides: string | null, id: string): string {
  return [...new Set([...(overrides?.split(" ") ?? []), id])].join(" ");
}

/** Whether a period ends before the other starts, as with the same offer in two seasons. */
export function endsBefore({ ends_at }: Period, other: Dated): boolean {
  return ends_at !== null && ends_at < startOf(other);
}

function startOf({ starts_at, said_at }: Dated): string {
  return starts_at ?? said_at;
}

export function isSamePeriod(a: Period, b: Period): boolean {
  return a.starts_at === b.starts_at && a.ends_at === b.ends_at;
}
