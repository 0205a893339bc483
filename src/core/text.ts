/** Removes NULs, at which SQLite would cut the text, normalises line ends to `\n`, and replaces lone surrogates. */
export function storable(text: string): string {
  const isPlain = !text.includes("\0") && !text.includes("\r");
  return (isPlain ? text : text.replaceAll("\0", "").replace(/\r\n?/g, "\n")).toWellFormed();
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** At most `max` characters, ending in an ellipsis if cut, at a word boundary where one is near. */
export function shorten(text: string, max: number): string {
  if (text.length <= max) return text;
  const head = text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "");
  const space = head.lastIndexOf(" ");
  return `${space > max * 0.7 ? head.slice(0, space) : head}…`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters being removed
const CONTROLS = /\x1b\[[0-9;?]{0,32}[ -/]{0,4}[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Removes terminal escape sequences, control characters and bidirectional overrides. */
export function printable(text: string): string {
  return text.replace(CONTROLS, "");
}

/** With commas between thousands. The first call of toLocaleString would take longer than the rest of a hook. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The text on one line, escaped so that Markdown renders it literally: no link, image, tag, heading or list. */
export function markdownText(text: string): string {
  return oneLine(printable(text)).replace(/[\\`*_[\]<>&|~#]|^[-+=]|(?<=^\d{1,9})[.)]|:(?=\/\/)/g, "\\$&");
}

/** Escapes DEL and the C1 control characters, which `JSON.stringify` leaves as they are and terminals act on. */
export function escapeControls(json: string): string {
  return json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
