import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { LerimError } from "./errors.js";

/** Decodes bytes as UTF-8, or as their byte-order mark says. Throws on invalid bytes, calling the input `name` in the message. */
export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw notText(name, cause);
  }
}

export function notText(name: string, cause?: unknown): LerimError {
  const remedy = 'Unpack it, or save it as UTF-8 (in Excel, "CSV UTF-8").';
  const message = `${name} is not UTF-8 text: it is compressed, binary or in an encoding such as Windows-1252. ${remedy}`;
  return new LerimError("input_invalid", message, { cause });
}
