import { styleText } from "node:util";
import stringWidth from "string-width";
import { oneLine, shorten } from "../core/text.js";

type Format = Parameters<typeof styleText>[0];

// styleText itself leaves the text plain where stdout is no terminal or NO_COLOR is set.
const styled =
  (format: Format) =>
  (text: string): string =>
    styleText(format, text, { stream: process.stdout });

export const bold = styled("bold");
export const dim = styled("dim");
export const green = styled("green");
export const yellow = styled("yellow");
export const red = styled("red");
export const cyan = styled("cyan");

export function cell(text: string | null | undefined, max = 200): string {
  return shorten(oneLine(text ?? ""), max);
}

export function day(time: string | null | undefined): string {
  return time?.slice(0, 10) ?? "";
}

export function minute(time: string | null | undefined): string {
  return time?.slice(0, 16).replace("T", " ") ?? "";
}

/** Columns under a dim heading. Numbers are right-aligned. */
export function table(heading: string[], rows: (string | number)[][]): string {
  const texts = rows.map((row) => row.map((value) => (typeof value === "number" ? value.toLocaleString("en-US") : value)));
  const widths = heading.map((title, at) =>
    texts.reduce((most, row) => Math.max(most, stringWidth(row[at] ?? "")), title.length),
  );
  const line = (row: string[]): string =>
    row
      .map((text, at) => {
        const padding = " ".repeat((widths[at] ?? 0) - stringWidth(text));
        return typeof rows[0]?.[at] === "number" ? padding + text : text + padding;
      })
      .join("  ")
      .trimEnd();
  return [dim(line(heading)), ...texts.map(line)].join("\n");
}

/** Text wrapped to the terminal's width, with each line indented. Piped output is not wrapped. */
export function paragraph(text: string, indent: number): string {
  const width = process.stdout.columns ? Math.max(30, Math.min(process.stdout.columns, 120) - indent - 1) : 0;
  const folded = width ? text.replace(new RegExp(`(?![^\\n]{1,${width}}$)([^\\n]{1,${width}}) `, "gm"), "$1\n") : text;
  return folded.replace(/^/gm, " ".repeat(indent));
}

export function lines(...parts: (string | false | null | undefined | 0)[]): string {
  return parts.filter((part) => typeof part === "string").join("\n");
}
