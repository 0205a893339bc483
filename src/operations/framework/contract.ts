import type * as z from "zod";
import type { Config } from "../../core/config/config.js";
import type { Environment } from "../../core/environment.js";
import type { Grant } from "../../core/grant.js";
import type { Progress } from "../../ingest/report.js";
import type { Store } from "../../store/store.js";

/** `host` takes a local path or edits a file outside the store, so it is never offered over MCP or HTTP. */
export type Access = "read" | "write" | "host";

/** Who is calling an operation, and through which interface. */
export interface Caller {
  env: Environment;
  /** What the caller's token allows. Absent for the owner. */
  grant?: Grant;
  /** The call came over HTTP with the owner's `server-token`. */
  byServerToken?: boolean;
  onProgress?: (progress: Progress) => void;
  /** The caller is known to be a person, at a terminal or in the signed-in dashboard. Any other call could be an agent's. */
  atTerminal?: boolean;
  /** A model made the call, as one of its tools. */
  byAgent?: boolean;
  /** The agent that will read the result, where the interface knows it. */
  reader?: string;
  /** Shows a stored notice to the person at the terminal. Without this callback, notices stay queued. */
  tell?: (notice: string) => void;
  /** How this interface spells an argument, for messages. */
  spell?: (argument: string) => string;
}

/** What an operation's `run` receives. The store opens on first use, and is restricted to the caller's scopes. */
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
  /**
   * The operation reads and changes nothing outside the caller's scopes. Without this flag, a token limited to scopes is refused.
   */
  scopeSafe?: true;
  hostPaths?: HostPaths<NoInfer<Result>>;
  /** A token needs admin access to call the operation. */
  adminOnly?: true;
  /** Refuses the `server-token`, which agents can read. For operations that edit files outside the store, settings or tokens. */
  personOnly?: true;
  /** A submit-only token may call this write operation, since nothing that it adds is shared without evidence or a review. */
  submits?: true;
  /** The store is not filtered by customer for this operation, which must itself keep customers' data out of its reply. */
  spansCustomers?: true;
  input: Input;
  run(input: z.output<Input>, context: Context): Promise<Result>;
}

export type InputOf<Chosen extends Operation> = z.input<Chosen["input"]>;

export type ResultOf<Chosen extends Operation> = Awaited<ReturnType<Chosen["run"]>>;
