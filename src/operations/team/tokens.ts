import { existsSync } from "node:fs";
import * as z from "zod";
import { resolvePath } from "../../core/environment.js";
import { LerimError } from "../../core/errors.js";
import { LEVELS, portableName } from "../../core/grant.js";
import { type Project, projectAtRemote } from "../../core/project.js";
import { SCOPE_TYPES, scopeOf } from "../../core/scope.js";
import { type Place, selectExactly } from "../../recall/selection.js";
import { noteRevocation } from "../../runtime/server/revocations.js";
import { findOrCreateProject } from "../../store/projects/settle.js";
import { addToken, listTokens, removeToken } from "../../store/team/tokens.js";
import { traitsOf } from "../../store/traits.js";
import { choice } from "../framework/inputs.js";
import { operation, placeOf } from "../framework/operation.js";

const MOST_SCOPES = 100;
const SEVERAL = new RegExp(`[,\\s](?:${SCOPE_TYPES.join("|")}):`, "i");

const LIST_OR_GLOB = /[,;|?[\]{}]|\*./;

// Create, list and revoke are not `scopeSafe`: a token that is limited to scopes can neither make nor see another token.
export const tokenCreate = operation({
  summary: "Make a token for a person or an agent. It is shown once.",
  access: "write",
  adminOnly: true,
  personOnly: true,
  input: z.object({
    name: z
      .string()
      .regex(/^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,63}$/u, "must be 1 to 64 letters, digits, dots, dashes, _ or @")
      .describe("Who holds it. Changes are recorded under this name"),
    scopes: z
      .array(z.string().trim().min(1, "is empty"), { error: "must list scopes as TYPE:NAME, or all" })
      .min(1, "must list scopes as TYPE:NAME, or all")
      .max(MOST_SCOPES, `lists more than ${MOST_SCOPES} scopes. Use all, or make several tokens`)
      .describe("What it covers: each scope as TYPE:NAME or TYPE:PREFIX*, or all"),
    access: choice(LEVELS).default("read").describe("read, submit (read, and send traces and suggestions), write or admin"),
  }),
  async run({ name, access, scopes: asked }, context) {
    const place = await placeOf(context);
    const all = asked.some((text) => text.toLowerCase() === "all");
    if (all && asked.length > 1) throw new LerimError("usage", "Give all, or some scopes, but not both.");
    return place.store.transaction(async (store) => {
      const scopes = new Set<string>();
      for (const text of all ? [] : asked) scopes.add(await stableScopeName({ ...place, store }, text));
      const made = await addToken(store, { name, access, scopes: all ? null : [...scopes] });
      if (made) return { ...made };
      throw new LerimError(
        "wrong_state",
        `A token is called ${name} already. Choose another name, or run: lerim token revoke ${name}`,
      );
    });
  },
});

export const tokenList = operation({
  summary: "List the tokens, without their secrets.",
  access: "read",
  adminOnly: true,
  input: z.object({}),
  async run(_input, context) {
    const rows = await listTokens(await context.store());
    return { count: rows.length, rows };
  },
});

export const tokenRevoke = operation({
  summary: "Revoke a token, at once and on every server. What it changed stays, under its name.",
  access: "write",
  adminOnly: true,
  input: z.object({ name: z.string().min(1).describe("The token's name") }),
  async run({ name }, context) {
    const hash = await removeToken(await context.store(), name);
    if (!hash) throw new LerimError("not_found", `There is no token ${name}. See: lerim token list`);
    if (traitsOf(context.config).isLocal) noteRevocation(context.env, hash);
    return { name, revoked: true };
  },
});

export const whoami = operation({
  summary: "Show the name, access and scopes of the caller's token. The owner has no name, and null means all scopes.",
  access: "read",
  scopeSafe: true,
  input: z.object({}),
  run: async (_input, { grant }) => ({
    name: grant?.name ?? null,
    access: grant?.access ?? ("admin" as const),
    scopes: grant?.scopes?.map(portableName) ?? null,
  }),
});

/** The stable name under which a token stores a scope. Never a label, which can change or come to mean another scope. */
async function stableScopeName(place: Place, text: string): Promise<string> {
  if (SEVERAL.test(text)) throw new LerimError("usage", `"${text}" would be one scope of that name. Give each its own --scope.`);
  if (LIST_OR_GLOB.test(text))
    throw new LerimError(
      "usage",
      `"${text}" would match no scope. Give each scope its own --scope, and put a * only at the end, as in user:* or domain:shop-*.`,
    );
  const [, type = "", prefix] = /^(\w+)\s*:\s*(.*)\*$/.exec(text) ?? [];
  if (type.toLowerCase() === "project") return projectPattern(prefix ?? "");
  const { focus } = await selectExactly(place, { scope: text });
  if (!focus) throw new LerimError("usage", `"${text}" is no single scope. Give it as TYPE:NAME.`);
  if (focus.scope_type !== "project") return `${focus.scope_type}:${focus.name}`;
  const project = focus as Project;
  const typed = text.slice(text.indexOf(":") + 1).trim();
  // Without this check, a mistyped remote would resolve as a folder inside the current project.
  if (/[\\/]/.test(typed) && typed !== project.name && !projectAtRemote(typed) && !existsSync(resolvePath(place.env, typed)))
    throw new LerimError("not_found", `${typed} is no folder here. Give a git remote with its host, as in github.com/acme/shop`);
  if (project.remote) return `project:${project.remote}`;
  const { name, scope_id } = await findOrCreateProject(place.store, project);
  // A folder's path identifies only the first repository that was in it. A later repository there is named by its id.
  return `project:${scopeOf("project", name).scope_id === scope_id ? name : scope_id}`;
}

/** A project is matched by its remote, which is stored as `host/owner/name` in lower case. */
function projectPattern(prefix: string): string {
  if (/^(?:[\w-]+(?:\.[\w-]+)+\/[^\s:]*)?$/.test(prefix)) return `project:${prefix.toLowerCase()}*`;
  throw new LerimError(
    "usage",
    `"project:${prefix}*" would match no project. Start it as a remote does: project:github.com/acme/*`,
  );
}
