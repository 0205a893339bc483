const MOST_ALTERNATIVES = 32;

/**
 * Whether a glob matches a path, or a folder that contains it. The glob may match from any folder of the path, unless it starts
 * with `/` or `./`. This takes O(glob × path) time, whereas a regex made from a model's glob could backtrack exponentially.
 */
export function matchesGlob(glob: string, path: string): boolean {
  const folders = path.split("/");
  return alternatives(glob.replaceAll("\\", "/")).some((one) => {
    const parts = one.split("/").filter((part) => part !== "" && part !== ".");
    const pattern = [...(/^\.?\//.test(one) ? [] : ["**"]), ...parts, "**"];
    return parts.length > 0 && wildcard(pattern, folders, "**", matchesName);
  });
}

function matchesName(pattern: string, name: string): boolean {
  return /[*?]/.test(pattern) ? wildcard(pattern, name, "*", (a, b) => a === "?" || a === b) : pattern === name;
}

/** Wildcard matching. On a mismatch it backtracks only to the latest star, which then consumes one more item. */
function wildcard(
  pattern: ArrayLike<string>,
  items: ArrayLike<string>,
  star: string,
  fits: (a: string, b: string) => boolean,
): boolean {
  let [at, item, starAt, starItem] = [0, 0, -1, 0];
  while (item < items.length) {
    const part = pattern[at];
    if (part === star) [starAt, starItem] = [at++, item];
    else if (part !== undefined && fits(part, items[item] as string)) [at, item] = [at + 1, item + 1];
    else if (starAt >= 0) [at, item] = [starAt + 1, ++starItem];
    else return false;
  }
  while (pattern[at] === star) at += 1;
  return at === pattern.length;
}

function alternatives(glob: string): string[] {
  const [, before, choices, after = ""] = /^([^{]*)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
  if (choices === undefined) return [glob];
  const rests = alternatives(after);
  return choices
    .split(",")
    .flatMap((choice) => rests.map((rest) => before + choice.trim() + rest))
    .slice(0, MOST_ALTERNATIVES);
}
