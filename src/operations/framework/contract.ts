import type * as z from "zod";
import type { Config } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import type { Grant } from "../../core/grant.js";
import type { Progress } from "../../ingest/report.js";
import type { Store } from "../../store/store.js";

/** `host` takes a local path or edits a file outside the store, so it is never offered over MCP or HTTP. */
export type Access = "read" | "write" | "host";

/** Who asks, and from where. */
export interface Caller {
  env: Environment;
  /** What the caller's token allows. Absent for the owner. */
  grant?: Grant;
  /** It came over HTTP with the owner's `server-token`. */
  byServerToken?: boolean;
  onProgress?: (progress: Progress) => void;
  /** A person at a terminal, whose word counts as their own. An agent could be behind any other call. */
  atTerminal?: boolean;
  /** A model made the call, as one of its tools. */
  byAgent?: boolean;
  /** The agent that will read the result, where the interface knows it. */
  reader?: string;
  /** Shows that person a notice that has waited for them. */
  tell?: (notice: string) => void;
  /** How this interface spells an argument, for messages. */
  spell?: (argument: string) => string;
}

/** What a running operation has. The store opens on first use, and is kept to the caller's scopes. */
export interface Context extends Caller {
  config: Config;
  store(): Promise<Store>;
}

/**
 * Marks the fields of a result's type that can reveal the server's folders. For a token that is limited to scopes, a `path` becomes
 * null, and in a `text`, such as a message or a project's name, each folder is replaced by a stand-in.
 */
export type HostPaths<Result> = Result extends readonly (infer Item)[]
  ? HostPaths<Item>
  : {
      [Key in keyof Result]?:
        | "path"
        | "text"
        | (NonNullable<Result[Key]> extends object ? HostPaths<NonNullable<Result[Key]>> : never);
    };

/** One thing that a user can do, written once for every interface. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  summary: string;
  access: Access;
  /** It reveals and changes nothing outside the caller's scopes. Without this, a token limited to scopes is refused. */
  scopeSafe?: true;
  hostPaths?: HostPaths<NoInfer<Result>>;
  /** A token needs admin access for it. */
  adminOnly?: true;
  /** It changes a file outside the store, what Lerim does unasked, or who may. The `server-token` that agents hold is not enough. */
  personOnly?: true;
  /** A token with submit access may call it, though it writes: nothing that it adds is shared without evidence or a review. */
  submits?: true;
  /** It works on every customer's rows in the caller's scopes, and itself sees to it that the reply shows none. */
  spansCustomers?: true;
  input: Input;
  run(input: z.output<Input>, context: Context): Promise<Result>;
}

export type InputOf<Chosen extends Operation> = z.input<Chosen["input"]>;

export type ResultOf<Chosen extends Operation> = Awaited<ReturnType<Chosen["run"]>>;
