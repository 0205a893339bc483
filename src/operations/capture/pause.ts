import * as z from "zod";
import { resumeCapture } from "../../ingest/capture/resume.js";
import { pausedSince, startPause } from "../../runtime/pause.js";
import { operation } from "../framework/operation.js";

export const pause = operation({
  summary:
    "Stop the hooks' injection, and never capture what is said to this machine's agents until you resume. Submitted traces are still stored.",
  access: "host",
  input: z.object({}),
  async run(_input, { env }) {
    startPause(env);
    return { paused: true, since: pausedSince(env) };
  },
});

export const resume = operation({
  summary: "Start capture and injection again.",
  access: "host",
  input: z.object({}),
  async run(_input, context) {
    return { paused: false, was_paused: await resumeCapture(context) };
  },
});
