import * as z from "zod";
import { loadConfig } from "../../core/config/config.js";
import { LIMITS } from "../../core/limits.js";
import { VERSION } from "../../core/version.js";
import { resumeCapture } from "../../ingest/capture/resume.js";
import { budgetOf } from "../../recall/inject/inject.js";
import { editConfig, type Setting } from "../../runtime/config-edit.js";
import { pausedSince, startPause } from "../../runtime/pause.js";
import { count } from "../framework/inputs.js";
import { call, operation } from "../framework/operation.js";

export const settingsShow = operation({
  summary: "Show the settings that the dashboard offers. No key or model address is among them.",
  access: "read",
  adminOnly: true,
  input: z.object({}),
  async run(_input, { config, env }) {
    const { extract, review, embeddings, retention, server } = config.settings;
    return {
      ...{ version: VERSION, file: config.file, data_dir: config.dataDir, excluded: config.excluded },
      paused: pausedSince(env) !== undefined,
      approval_only: review.approval_only.includes("all"),
      embeddings: embeddings.enabled,
      brief_max_chars: budgetOf(config).characters,
      daily_tokens: extract.daily_tokens,
      conversation_days: retention.conversation_days,
      ingest_interval_minutes: server.ingest_interval_minutes,
    };
  },
});

export const settingsChange = operation({
  summary: "Change some settings. Where text is sent, and how long it is kept, are set only in config.toml.",
  access: "write",
  adminOnly: true,
  personOnly: true,
  input: z.object({
    paused: z.boolean().optional().describe("Stop the hooks' injection, and the capture of this machine's conversations"),
    approval_only: z.boolean().optional().describe("Every new record waits for a person"),
    embeddings: z.boolean().optional().describe("Search by meaning too"),
    brief_max_chars: count(500)
      .max(LIMITS.injectionCharacters, `must be at most ${LIMITS.injectionCharacters}, since clients cut a longer injection`)
      .optional()
      .describe("The most that a hook injects"),
    daily_tokens: count(0).optional().describe("The most that a model is given in a day"),
  }),
  async run(asked, context) {
    const { config, env } = context;
    const named = config.settings.review.approval_only.filter((scope) => scope !== "all");
    const wanted: Setting[] = [
      [
        "review",
        "approval_only",
        asked.approval_only === undefined ? undefined : asked.approval_only ? [...named, "all"] : named,
      ],
      ["embeddings", "enabled", asked.embeddings],
      ["brief", "max_chars", asked.brief_max_chars],
      ["extract", "daily_tokens", asked.daily_tokens],
    ];
    const changes = wanted.filter(([, , value]) => value !== undefined);
    if (changes.length > 0) editConfig(config, changes);
    if (asked.paused) startPause(env);
    if (asked.paused === false) await resumeCapture(context);
    return call(settingsShow, {}, { ...context, config: loadConfig(env) });
  },
});
