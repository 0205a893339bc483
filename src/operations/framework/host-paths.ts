import { lerimHome } from "../../core/environment.js";
import { LerimError, messageOf } from "../../core/errors.js";
import { portableName } from "../../core/grant.js";
import { isObject, mapTexts } from "../../core/json.js";
import type { Caller } from "./contract.js";

const PATH_KEY = /(?:^|_)(?:path|file|folder|root|report)$|^(?:cwd|anchors|artifacts|source_trace_ref|retry_command)$/;
const MESSAGE_KEY = /(?:^|_)(?:message|error|warning|problems|notes|advice)$/;
/** A submission is retried by the end of its path. */
const NAME_KEY = /^(?:name|scope|scope_name|(?:submitted_)?trace_path)$/;

/**
 * Runs `work`, and for a caller who is limited to scopes takes the server's folders out of its result or error.
 * What people and agents said is left as it is.
 */
export async function withoutHostPaths<Result>({ grant, env }: Caller, work: () => Promise<Result>): Promise<Result> {
  if (!grant?.scopes) return work();
  const projects = grant.scopes.filter(({ scope_type }) => scope_type === "project");
  const standIns = [
    ...projects.map((project) => [project.name, portableName(project).replace("project:", "")] as const),
    ...([
      [lerimHome(env), "$LERIM_HOME"],
      [env.home, "~"],
    ] as const),
  ].filter(([path]) => path.length > 1);
  const hide = (text: string): string =>
    standIns.toSorted(([a], [b]) => b.length - a.length).reduce((hidden, [path, name]) => hidden.replaceAll(path, name), text);
  try {
    return cleaned(await work(), hide) as Result;
  } catch (error) {
    const message = hide(messageOf(error));
    throw error instanceof LerimError ? new LerimError(error.code, message) : new Error(message, { cause: error });
  }
}

function cleaned(value: unknown, hide: (text: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => cleaned(item, hide));
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([key, field]) => {
    if (MESSAGE_KEY.test(key) || NAME_KEY.test(key)) return [key, mapTexts(field, hide)];
    if (PATH_KEY.test(key)) return [key, null];
    return [key, key === "metadata" ? field : cleaned(field, hide)];
  });
  return Object.fromEntries(fields);
}
