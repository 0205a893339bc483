import type { Period } from "../core/record.js";

type Dated = Period & { said_at: string };

/**
 * Of two records that oppose each other, the one that is served in the other's place for its period. `apart` if their periods
 * do not meet, and undefined if the later simply replaces the earlier.
 */
export function overriderOf<Record extends Dated>(earlier: Record, later: Record): Record | "apart" | undefined {
  if (endsBefore(earlier, later) || endsBefore(later, earlier)) return "apart";
  // What is said of the present does not call off a change that was announced for the future.
  if (earlier.starts_at && earlier.starts_at > startOf(later)) return earlier;
  return later.ends_at || startOf(later) > later.said_at ? later : undefined;
}

/** The period of a record that is said again. A mention with no dates changes it only once it has ended. */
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

/** One ends before the other starts, as with the same offer in two seasons. */
export function endsBefore({ ends_at }: Period, other: Dated): boolean {
  return ends_at !== null && ends_at < startOf(other);
}

function startOf({ starts_at, said_at }: Dated): string {
  return starts_at ?? said_at;
}

export function isSamePeriod(a: Period, b: Period): boolean {
  return a.starts_at === b.starts_at && a.ends_at === b.ends_at;
}
