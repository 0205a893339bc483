import { KEY, PASS, PASSWORD } from "./cues.js";
import type { Rule, Span } from "./rule.js";
import { shapeOf } from "./shapes.js";
import { isLiteral, namesSecret } from "./values.js";

const NAMES_PASSWORD = new RegExp(`(?:${PASSWORD}|${PASS})\\W{0,4}$`, "i");
const NAMES_KEY = new RegExp(`${KEY}\\W{0,4}$`, "i");
const NAMES_ANY = new RegExp(`${PASSWORD}|${PASS}|${KEY}`, "i");
const LONGEST_HEADING = 24;

/** The cells under a heading such as "Password", in a Markdown table or in separated values. */
export const TABLE: Rule = {
  kind: "password",
  pattern: /(?:^|\n|\\n)([^\n\\|,;\t]{0,24}([|,;\t])[^\n\\]{2,300})(?=\n|\\+n)/g,
  spansIn({ 0: whole, 1: header = "", 2: separator = "", index, input }) {
    if (!NAMES_ANY.test(header)) return [];
    const headings = header.split(separator).map((heading) => heading.trim());
    if (
      headings.some(
        (heading) =>
          heading.length > (separator === "|" ? 2 : 1) * LONGEST_HEADING || (/[=({:]/.test(heading) && separator !== "|"),
      )
    )
      return [];
    const [passwords, keys] = [NAMES_PASSWORD, NAMES_KEY].map((names) =>
      headings.map((one) => one.length <= LONGEST_HEADING && names.test(one)),
    );
    if (!passwords?.includes(true) && !keys?.includes(true)) return [];
    const spans: Span[] = [];
    const row = /(?:\n|\\+n)((?:[^\n\\]|\\[^n\\]){1,1000})/y;
    row.lastIndex = index + whole.length;
    for (let line = row.exec(input), rows = 0; line?.[1]; line = row.exec(input), rows++) {
      const cells = line[1].split(separator);
      if (cells.length !== headings.length || (rows === 1 && spans.length === 0 && separator !== "|")) break;
      if (rows === 0 && separator === "|" && !/^[ |:+-]+\r?$/.test(line[1])) break;
      // Skip the rule past this row. Trying each row as a header would scan the rest of the table again.
      TABLE.pattern.lastIndex = row.lastIndex;
      let at = row.lastIndex - line[1].length;
      for (const [column, cell] of cells.entries()) {
        const value = /^[\s"'\x60]*(?:\*\*)?(\S{4,300}?)(?:\*\*)?[\s"'\x60]*$/.exec(cell.slice(0, 400))?.[1];
        const start = at + cell.indexOf(value ?? "");
        if (value && (passwords?.[column] ? isPassword(value, headings[column] ?? "") : keys?.[column] && isKey(value)))
          spans.push([start, start + value.length]);
        at += cell.length + 1;
      }
    }
    return spans;
  },
};

function isPassword(value: string, heading: string): boolean {
  if (shapeOf(value)) return true;
  return (
    !/^\W*(?:pass|secret)\W*$/i.test(heading) &&
    /^(?:\d{4,}|[a-z-]{7,})$/.test(value) &&
    /\w/.test(value) &&
    isLiteral(value) &&
    !namesSecret(value) &&
    !/ed$/.test(value)
  );
}

function isKey(value: string): boolean {
  return value.length >= 16 && ["strong", "hash"].includes(shapeOf(value) ?? "") && !/^[\da-f-]{36}$/.test(value);
}
