import { lerimHome } from "../../core/environment.js";
import { LerimError, messageOf } from "../../core/errors.js";
import { portableName } from "../../core/grant.js";
import { isObject, type JsonObject, mapTexts } from "../../core/json.js";
import type { Caller, HostPaths } from "./contract.js";

/**
 * Runs `work`. For a token that is limited to scopes, takes the server's folders out of the error, or out of the `fields` of the
 * result. Other fields, which hold what people and agents said, are left as they are.
 */
export async function withoutHostPaths<Result>(
  { grant, env }: Caller,
  fields: HostPaths<Result> | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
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
    return cleaned(await work(), fields, hide) as Result;
  } catch (error) {
    const message = hide(messageOf(error));
    throw error instanceof LerimError ? new LerimError(error.code, message) : new Error(message, { cause: error });
  }
}

function cleaned(value: unknown, marks: unknown, hide: (text: string) => string): unknown {
  if (marks === undefined) return value;
  if (marks === "path") return null;
  if (marks === "text") return mapTexts(value, hide);
  if (Array.isArray(value)) return value.map((item) => cleaned(item, marks, hide));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, cleaned(field, (marks as JsonObject)[key], hide)]));
}
