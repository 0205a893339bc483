import type { Environment } from "../../core/environment.js";
import { asArray, asObject, type JsonObject } from "../../core/json.js";
import { type Launcher, shellCommand, shellWords } from "../../runtime/launcher.js";
import type { HookSettings } from "../client.js";
import type { Document } from "../document.js";
import { type Piece, settingsPiece } from "../piece.js";
import type { Path } from "../syntax/syntax.js";
import { type HookCommand, PROTOCOLS } from "./protocols.js";

const OURS = /(?:cli\.js|lerim)['"]? hook (?:session-start|prompt|tool|subagent-start|session-end) --agent [\w-]+(.*)$/;

/** One of Lerim's handlers, as found in a client's hook settings. */
export interface Handler {
  event: string;
  path: Path;
  fields: JsonObject;
  command: string;
}

/** The piece that adds Lerim's handlers to a client's hook settings, leaving other tools' handlers alone. */
export function hookEntries(file: string, settings: HookSettings, launcher: Launcher, env: Environment): Piece {
  const { events = {}, matchers = {} } = PROTOCOLS[settings.agent] ?? {};
  const required = Object.entries(settings.required ?? {});

  function addHandler(document: Document, [event, hook]: [string, HookCommand]): Document {
    const present = ourHandlers(document).find((handler) => handler.event === event);
    // Keep a `--lerim-home` flag that an earlier run wrote, just as the server entry keeps its LERIM_HOME.
    const kept = launcher.home ? "" : (OURS.exec((present ?? ourHandlers(document)[0])?.command ?? "")?.[1] ?? "");
    const command = commandLine(hook, settings, launcher, env) + kept;
    if (present) return document.set([...present.path, "command"], command);
    const handler = { ...settings.handler, command };
    const position = asArray(document.get(["hooks", event])).length;
    return document.set(
      ["hooks", event, position],
      settings.grouped ? { ...(matchers[event] && { matcher: matchers[event] }), hooks: [handler] } : handler,
    );
  }

  return settingsPiece("hooks", file, settings.syntax, {
    isPresent: (document) => ourHandlers(document).length > 0,
    add(document) {
      const valid = required.reduce((edited, [key, value]) => edited.set([key], edited.get([key]) ?? value), document);
      return Object.entries(events).reduce(addHandler, valid);
    },
    remove(document, original) {
      const rest = ourHandlers(document).reduceRight((edited, { path }) => {
        const alone = path.length > 3 && asArray(edited.get(path.slice(0, -1))).length === 1;
        return edited.remove(alone ? path.slice(0, 3) : path, original);
      }, document);
      const added = required.filter(([key]) => original && original.get([key]) === undefined);
      const othersRemain =
        Object.values(asObject(rest.get(["hooks"]))).flat().length >
        Object.values(asObject(original?.get(["hooks"]))).flat().length;
      return othersRemain ? rest : added.reduce((edited, [key]) => edited.remove([key]), rest);
    },
    commands: (document) => ourHandlers(document).map(({ command }) => shellWords(command)),
    obstacles(document) {
      const { offSwitch } = settings;
      const off = offSwitch && document.get(offSwitch.path) === offSwitch.value;
      return off ? [`"${offSwitch.path.join(".")}" switches all hooks off. Remove that setting.`] : [];
    },
  });
}

export function ourHandlers(document: Document): Handler[] {
  return Object.entries(asObject(document.get(["hooks"]))).flatMap(([event, items]) =>
    asArray(items).flatMap((item, position) => {
      const inner = asObject(item).hooks;
      const at = ["hooks", event, position];
      const paths = Array.isArray(inner) ? inner.map((_, index) => [...at, "hooks", index]) : [at];
      return paths.flatMap((path) => {
        const fields = asObject(document.get(path));
        const { command } = fields;
        return typeof command === "string" && OURS.test(command) ? [{ event, path, fields, command }] : [];
      });
    }),
  );
}

function commandLine(hook: HookCommand, settings: HookSettings, { node, script, home }: Launcher, env: Environment): string {
  const words = [node, script, "hook", hook, "--agent", settings.agent, ...(home ? ["--lerim-home", home] : [])];
  if (env.platform !== "win32") return shellCommand(words, "posix");
  // Forward slashes need no quoting in any of the shells that Windows clients use.
  return shellCommand(
    words.map((word) => word.replaceAll("\\", "/")),
    settings.windowsShell,
  );
}
