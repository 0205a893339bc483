import { Document } from "./document.js";
import type { Syntax } from "./syntax/syntax.js";

export type PieceKind = "mcp" | "hooks" | "trust" | "plugin" | "skill" | "command";

/** One thing that Lerim installs in one file, such as an MCP entry or its hooks. Methods take the file's text ("" if absent). */
export interface Piece {
  kind: PieceKind;
  file: string;
  /** Whether the file has this piece, from any version of Lerim. */
  isPresent(text: string): boolean;
  add(text: string): string;
  /** `original` is the text before the piece was first added, where that is known. */
  remove(text: string, original: string | undefined): string;
  /** Each command line that the file holds for Lerim. */
  commands(text: string): string[][];
  /** Settings of the user's that keep the piece from working, each with its remedy. */
  obstacles(text: string): string[];
}

/** The operations of a piece that consists of keys in a parsed config file. */
export interface Settings {
  isPresent(document: Document): boolean;
  add(document: Document): Document;
  remove(document: Document, original: Document | undefined): Document;
  commands?(document: Document): string[][];
  obstacles?(document: Document): string[];
}

export function settingsPiece(kind: PieceKind, file: string, syntax: Syntax, settings: Settings): Piece {
  const open = (text: string): Document => new Document(file, syntax, text);
  return {
    kind,
    file,
    isPresent: (text) => settings.isPresent(open(text)),
    add: (text) => settings.add(open(text)).text,
    remove(text, originalText) {
      const original = originalText === undefined ? undefined : open(originalText);
      const rest = settings.remove(open(text), original);
      return original?.resembles(rest) ? original.text : rest.text;
    },
    commands: (text) => settings.commands?.(open(text)) ?? [],
    obstacles: (text) => (settings.obstacles?.(open(text)) ?? []).map((obstacle) => `In ${file}, ${obstacle}`),
  };
}

/** A piece that is a whole file of Lerim's own. */
export function filePiece(kind: PieceKind, file: string, content: string, isOurs: (text: string) => boolean): Piece {
  return {
    kind,
    file,
    isPresent: isOurs,
    add: () => content,
    remove: (_, original) => original ?? "",
    commands: () => [],
    obstacles: () => [],
  };
}
