/** When a record is to be served. With no field set, it is served only when a prompt or a search is about its topic. */
export interface Applies {
  /** At the start of every conversation. */
  always?: boolean;
  /** A person has pinned it to the top of the brief. Requires `always`. */
  pinned?: boolean;
  /** Globs, relative to the project. */
  files?: string[];
  /** Prefixes of commands. */
  commands?: string[];
  /** Substrings of error output. */
  errors?: string[];
}

/** The files, commands and errors of a served record, or of a guard, without the record's text. */
export interface Trigger extends Omit<Applies, "always" | "pinned"> {
  id: string;
  scope: string;
  /** Matching commands and file edits are refused. The conditions on which the record is served are a separate trigger. */
  guard?: boolean;
}

/** The JSON that a record stores. The key order is fixed, because SQL queries expect `always` and `pinned` at its start. */
export function appliesJson({ always, pinned, files, commands, errors }: Applies): string {
  const listed = (items: string[] = []): string[] | undefined => (items.length > 0 ? [...new Set(items)] : undefined);
  return JSON.stringify({
    always: always || undefined,
    pinned: (always && pinned) || undefined,
    files: listed(files),
    commands: listed(commands),
    errors: listed(errors),
  });
}

export function describeApplies({ always, pinned, files = [], commands = [], errors = [] }: Applies): string {
  const conditions = Object.entries({ files, commands, errors }).filter(([, items]) => items.length > 0);
  return (
    [
      ...(always ? [pinned ? "always, pinned" : "always"] : []),
      ...conditions.map(([name, items]) => `${name} ${items.join(", ")}`),
    ].join("; ") || "by topic"
  );
}
