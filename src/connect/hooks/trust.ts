import { createHash } from "node:crypto";
import { asObject } from "../../core/json.js";
import { readConfig } from "../config-file.js";
import { Document } from "../document.js";
import { type Piece, settingsPiece } from "../piece.js";
import { json } from "../syntax/json.js";
import type { Path } from "../syntax/syntax.js";
import { toml } from "../syntax/toml.js";
import { type Handler, ourHandlers } from "./hook-entries.js";

/** The entries in Codex's config that mark Lerim's hooks in `hooksFile` as trusted. Codex runs no untrusted hook. */
export function hookTrust(file: string, hooksFile: string): Piece {
  function grants(): { path: Path; hash: string }[] {
    const hooks = new Document(hooksFile, json, readConfig(hooksFile) ?? "");
    return ourHandlers(hooks).map((handler) => {
      const event = handler.event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
      const [, , group, , position] = handler.path;
      const { matcher } = asObject(hooks.get(handler.path.slice(0, 3)));
      return {
        path: ["hooks", "state", `${hooksFile}:${event}:${group}:${position}`],
        hash: fingerprint(event, matcher, handler),
      };
    });
  }
  const held = (document: Document): Path[] => grants().flatMap(({ path }) => (document.get(path) ? [path] : []));

  return settingsPiece("trust", file, toml, {
    isPresent: (document) => held(document).length > 0,
    add: (document) =>
      grants().reduce(
        (edited, { path, hash }) =>
          edited.get(path) ? edited.set([...path, "trusted_hash"], hash) : edited.set(path, { trusted_hash: hash }),
        document,
      ),
    remove: (document, original) => held(document).reduceRight((edited, path) => edited.remove(path, original), document),
    obstacles: (document) =>
      held(document).some((path) => document.get([...path, "enabled"]) === false)
        ? ["one of Lerim's hooks is switched off. Switch it on with /hooks in Codex."]
        : [],
  });
}

// Codex hashes the handler, with its defaults filled in, as JSON with sorted keys.
function fingerprint(event: string, matcher: unknown, { fields, command }: Handler): string {
  const { async = false, statusMessage, timeout = 600, type } = fields;
  const identity = { event_name: event, hooks: [{ async, command, statusMessage, timeout, type }], matcher };
  return `sha256:${createHash("sha256").update(JSON.stringify(identity)).digest("hex")}`;
}
