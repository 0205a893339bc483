import { existsSync } from "node:fs";
import * as z from "zod";
import { CLIENTS } from "../../connect/clients.js";
import { mayHoldEntry } from "../../connect/config-file.js";
import { type Connection, disconnect, howToLearn } from "../../connect/connect.js";
import { skillPieces } from "../../connect/skill.js";
import { addPiece, removePiece } from "../../connect/writer.js";
import { loadConfig } from "../../core/config/config.js";
import { lerimHome } from "../../core/environment.js";
import { messageOf } from "../../core/errors.js";
import { detectAll } from "../../ingest/capture/connected-sources.js";
import { readerModel } from "../../learn/model-access.js";
import { locateModel } from "../../models/embed-files.js";
import { pythonStore } from "../../sources/python/home.js";
import { connectAgent, listPlatforms } from "../capture/connections.js";
import { ingest } from "../capture/ingest.js";
import { importData } from "../data/transfer.js";
import { flag } from "../framework/inputs.js";
import { call, operation, placeOf } from "../framework/operation.js";
import { connectCommands, connectEverywhere, requestFor } from "./clients.js";
import { checkProvider, modelsUse } from "./extraction-model.js";
import { initSummaryOf } from "./first-brief.js";
import { modelsPull } from "./models.js";

const PARTS = ["hooks", "mcp", "command"] as const;

const dry_run = flag("Show what would change, and change nothing");

export const init = operation({
  summary: "Find the agents on this machine, learn from their history, and connect them.",
  access: "host",
  input: z.object({
    dry_run,
    trust_hooks: flag("Record in Codex that you trust Lerim's hooks"),
    skip_import: flag("Leave out what Python Lerim has learnt"),
    extractor: z
      .string()
      .optional()
      .describe("Have a model extract records: a provider, as for lerim models use. Default: the local extractor"),
    skip_model: flag("Do not download the embedding model; search by keywords"),
  }),
  async run(asked, context) {
    const { env } = context;
    const request = { ...requestFor(env, asked), trustHooks: asked.trust_hooks };
    const history = listPlatforms(detectAll(env), env);
    const { model, graph } = locateModel(context.config, env);
    const wanted = !asked.skip_model && !graph && context.config.settings.embeddings.enabled && history.length > 0;
    const download = wanted ? { model, error: null as string | null } : null;
    const python_home = !asked.skip_import && existsSync(pythonStore(context.config)) ? lerimHome(env) : null;
    const extractor = asked.extractor ?? readerModel(context.config, env)?.name ?? "local";
    const choice = asked.extractor ? modelsUse.input.parse({ provider: asked.extractor }) : undefined;
    const payer = (choice && (await checkProvider(choice, context))?.payer) ?? null;
    if (asked.dry_run)
      return {
        dry_run: true,
        history,
        extractor,
        payer,
        download,
        python_home,
        imported: null,
        ...connectEverywhere(request),
        ingest: null,
        learnt: null,
        how_to_learn: null,
      };

    if (choice) await call(modelsUse, choice, context);
    // Search works without the embedding model, so a failed download is reported and init goes on.
    if (download) download.error = await call(modelsPull, {}, context).then(() => null, messageOf);
    const imported = python_home ? await call(importData, { path: python_home }, context) : null;
    await call(connectAgent, { agent: "auto", dry_run: false }, context);
    const ingested = await call(ingest, {}, { ...context, config: loadConfig(env) });
    return {
      dry_run: false,
      history,
      extractor,
      payer,
      download,
      python_home,
      imported,
      ...connectEverywhere(request),
      ingest: ingested,
      learnt: await initSummaryOf(await placeOf(context)),
      how_to_learn: howToLearn(request),
    };
  },
});

export const uninstall = operation({
  summary: "Take Lerim out of every agent's settings. What was learnt stays.",
  access: "host",
  input: z.object({ dry_run }),
  async run(asked, { env, config }) {
    const request = requestFor(env, asked);
    const connections = CLIENTS.flatMap((client) => PARTS.map((part) => disconnect(client, part, request)));
    const skills = skillPieces(env).map((piece) => removePiece(piece, { env, owner: "skill", dryRun: asked.dry_run }));
    const wasThere = ({ status }: { status: string }): boolean => status !== "not_configured";
    return {
      dry_run: asked.dry_run,
      removed: connections.filter(wasThere).filter(concernsLerim),
      skills: skills.filter(wasThere),
      kept: [...new Set([lerimHome(env), config.dataDir])],
    };
  },
});

export const skillInstall = operation({
  summary: "Write a short skill that tells agents when to ask Lerim, and give each agent that is found /lerim-learn.",
  access: "host",
  input: z.object({ dry_run }),
  async run(asked, { env }) {
    const commands = connectCommands(requestFor(env, asked));
    return { files: skillPieces(env).map((piece) => addPiece(piece, { env, owner: "skill", dryRun: asked.dry_run })), commands };
  },
});

// Ignores a failure on a broken config that never had a Lerim entry, so that it does not make uninstalling fail.
function concernsLerim({ status, part, config_path }: Connection): boolean {
  return status !== "failed" || part === "command" || mayHoldEntry(config_path);
}
