/** The result of `work`, or undefined if it throws. For work whose failure changes nothing that the caller must report. */
export function unlessItFails<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
