import { decodeHTMLStrict } from "entities/decode";
import { withoutPrivate } from "../../core/redaction/private.js";

/** The words of a help desk's HTML message, a line for each block. */
export function htmlText(html: string): string {
  const text = withoutPrivate(html)
    .replace(/<(?:br|\/(?:p|div|li|tr|h[1-6]|pre|blockquote))\b[^<>]*>/gi, "\n")
    .replace(/<[/!]?[a-z-][^<>]*>/gi, "");
  return withoutEntities(text).replace(/\n{3,}/g, "\n\n");
}

export function withoutEntities(text: string): string {
  return decodeHTMLStrict(text).replaceAll("\u00a0", " ");
}
