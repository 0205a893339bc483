import { existsSync, readFileSync } from "node:fs";
import { parse } from "smol-toml";
import * as z from "zod/mini";
import { LerimError, messageOf } from "../errors.js";
import { asObject, isObject, type JsonObject } from "../json.js";

const names = z._default(z.record(z.string(), z.string()), {});
const texts = z._default(z.array(z.string()), []);
const table = <Shape extends z.core.$ZodShape>(shape: Shape): z.ZodMiniPrefault<z.ZodMiniObject<Shape>> =>
  z.prefault(z.object(shape), {} as never);

// Keys that are not listed are ignored, so that Python Lerim's file and a later release's both load. `mistakes.ts` reports them.
const settingsSchema = z.object({
  data: table({ dir: z.optional(z.string()), context_db_path: z.optional(z.string()) }),
  projects: names,
  project_types: names,
  project_profiles: names,
  profiles: names,
  capture: table({ exclude: texts, excluded_repositories: z.prefault(z.record(z.string(), texts), {}) }),
  roles: table({
    agent: table({
      provider: z.optional(z.string()),
      model: z.optional(z.string()),
      api_base: z.optional(z.string()),
      use_key: z.optional(z.boolean()),
    }),
  }),
  providers: z._default(z.record(z.string(), z.union([z.string(), z.boolean()])), {}),
  extract: table({
    use_model: z._default(z.boolean(), true),
    daily_tokens: z._default(z.int().check(z.gte(0)), 2_000_000),
    idle_minutes: z._default(z.int().check(z.gte(0), z.lte(20_160)), 30),
    request_chars: z._default(z.int().check(z.gte(2000)), 60_000),
    output_tokens: z._default(z.int().check(z.gte(1000)), 32_000),
    effort: z._default(z.enum(["low", "medium", "high"]), "low"),
    timeout_seconds: z._default(z.int().check(z.gte(1)), 300),
  }),
  retention: table({ conversation_days: z._default(z.int().check(z.gte(0), z.lte(36_500)), 0) }),
  redaction: table({ patterns: texts }),
  review: table({ approval_only: texts, trusted: texts }),
  embeddings: table({
    enabled: z._default(z.boolean(), true),
    model: z._default(z.string().check(z.regex(/^\w[\w.-]*\/\w[\w.-]*$/)), "Xenova/all-MiniLM-L6-v2"),
    folder: z.optional(z.string()),
    floor: z.optional(z.number().check(z.gt(0), z.lt(1))),
    background: z._default(z.boolean(), true),
  }),
  server: table({
    host: z._default(z.string().check(z.minLength(1)), "127.0.0.1"),
    port: z._default(z.int().check(z.gte(0), z.lte(65_535)), 8765),
    allowed_hosts: texts,
    requests_per_minute: z._default(z.int().check(z.gte(0)), 1200),
    ingest_interval_minutes: z._default(z.number().check(z.gte(0), z.lte(20_160)), 30),
    curate_interval_minutes: z._default(z.number().check(z.gte(0), z.lte(20_160)), 60),
  }),
  worker: table({ lease_seconds: z._default(z.int().check(z.gte(2), z.lte(3600)), 60) }),
  brief: table({ max_chars: z._default(z.int().check(z.gte(500)), 4000) }),
});

export type Settings = z.output<typeof settingsSchema>;

/** Merges the files, later ones overriding earlier ones, and fills in the defaults. */
export function readSettings(files: string[]): Settings {
  return check(files.map(readLayer).reduce(merge, {}), files.join(" or "));
}

/** The dotted path of each setting. A table whose keys the user chooses counts as one. */
export function settingKeys(schema: z.core.$ZodType = settingsSchema, path: string[] = []): string[] {
  const inner = schema instanceof z.ZodMiniPrefault ? schema.def.innerType : schema;
  if (!(inner instanceof z.ZodMiniObject)) return [path.join(".")];
  return Object.entries(inner.shape).flatMap(([name, field]) => settingKeys(field, [...path, name]));
}

export function readLayer(file: string): JsonObject {
  if (!existsSync(file)) return {};
  try {
    return parse(new TextDecoder().decode(readFileSync(file)));
  } catch (cause) {
    const line = asObject(cause).line;
    const reason = `${messageOf(cause).split("\n")[0]}${line ? `, line ${line}` : ""}`;
    throw new LerimError("config_invalid", `${file} cannot be read (${reason}). Fix it or move it aside.`, { cause });
  }
}

function check(layers: JsonObject, where: string): Settings {
  const { data, error } = settingsSchema.safeParse(layers);
  if (data) return data;
  const [issue] = error.issues;
  const wanted = issue?.code === "invalid_type" ? `must be of type ${issue.expected}` : "has a value that is not allowed";
  throw new LerimError("config_invalid", `In ${where}, ${issue?.path.join(".")} ${wanted}. Correct it or remove the line.`);
}

function merge(under: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([key, value]) => [key, isObject(value) ? merge(asObject(under[key]), value) : value]);
  return { ...under, ...Object.fromEntries(merged) };
}
