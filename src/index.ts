import { currentEnvironment } from "./core/environment.js";
import type { InputOf, Operation, ResultOf } from "./operations/framework/contract.js";
import { type Progress, perform } from "./operations/framework/operation.js";
import { OPERATIONS } from "./operations/index.js";

export { type ErrorCode, LerimError } from "./core/errors.js";
export type { Evidence, Kind, MemoryRecord } from "./core/record.js";
export type { Progress };

export interface LerimOptions {
  /** Lerim's own folder. Default: `LERIM_HOME`, else `~/.lerim`. */
  home?: string;
  /** The folder that decides the current project. Default: the process's. */
  cwd?: string;
  onProgress?: (progress: Progress) => void;
}

type Method<Chosen extends Operation> =
  object extends InputOf<Chosen>
    ? (input?: InputOf<Chosen>) => Promise<ResultOf<Chosen>>
    : (input: InputOf<Chosen>) => Promise<ResultOf<Chosen>>;

/** A method for each operation. It takes the command's flags in snake case, and gives what `--json` prints. */
export type Lerim = { [Name in keyof typeof OPERATIONS]: Method<(typeof OPERATIONS)[Name]> };

/** Lerim as a library. There is nothing to close. Failures are `LerimError`s. */
export function openLerim({ home, cwd, onProgress }: LerimOptions = {}): Lerim {
  const current = currentEnvironment();
  const env = { ...current, cwd: cwd ?? current.cwd, vars: { ...current.vars, ...(home && { LERIM_HOME: home }) } };
  const methods = Object.entries<Operation>(OPERATIONS).map(([name, chosen]) => {
    return [name, (input: unknown) => perform(chosen, input, { env, onProgress })];
  });
  return Object.fromEntries(methods) as Lerim;
}
