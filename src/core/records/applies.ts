/** When a record is to be served. With none of these, it waits for a question on its topic. */
export interface Applies {
  /** At the start of every conversation. */
  always?: boolean;
  /** A person has put it ahead of all others in the brief. It then applies always. */
  pinned?: boolean;
  /** Globs, relative to the project. */
  files?: string[];
  /** Prefixes of commands. */
  commands?: string[];
  /** Texts that an error holds. */
  errors?: string[];
}

/** The files, commands and errors of a served record, or of a guard, without the record's text. */
export interface Trigger extends Omit<Applies, "always" | "pinned"> {
  id: string;
  scope: string;
  /** These commands, and edits of these files, are to be refused. The record's own conditions are another trigger. */
  guard?: boolean;
}

/** As a record stores it. Equal conditions give equal text, and `always` and `pinned` come first, where queries look for them. */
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
