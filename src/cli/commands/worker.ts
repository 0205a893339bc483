import * as z from "zod";
import { plural } from "../../core/text.js";
import { flag } from "../../operations/framework/inputs.js";
import { operation } from "../../operations/framework/operation.js";
import { bind, type Commands } from "../bind.js";
import { lines, red, yellow } from "../style.js";

const worker = operation({
  summary: "Extract and embed what servers and ingests put in a shared PostgreSQL database, until interrupted.",
  access: "host",
  input: z.object({
    drain: flag("Stop once nothing is due or under way"),
    concurrency: z.int().min(1).max(64).default(1).describe("Tasks at once; more helps while a model is waited for"),
    port: z.int().min(0).max(65_535).optional().describe("Answer /api/health, /api/ready and /metrics on this port"),
    host: z.string().min(1).default("127.0.0.1").describe("The address for --port"),
  }),
  async run(asked, { env }) {
    const stopping = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => stopping.abort());
    return (await import("../../http/worker.js")).superviseWorker(asked, env, stopping.signal);
  },
});

export const commands: Commands = {
  worker: (command) =>
    bind(command, "", worker, {
      view: ({ done, failed, retried, embedded }) =>
        lines(
          `Finished ${plural(done, "task")}, and made ${plural(embedded, "vector")}.`,
          retried > 0 && yellow(`${plural(retried, "task")} had to be put back.`),
          failed > 0 && red(`${plural(failed, "task")} failed. See: lerim trace submissions --status failed, and lerim queue`),
        ),
    }),
};
