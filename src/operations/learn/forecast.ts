import { DEFAULT_PROFILE } from "../../core/config/profile.js";
import { unscoped } from "../../core/scope.js";
import { storedTurns } from "../../ingest/capture/capture.js";
import type { OnWouldStore } from "../../ingest/report.js";
import { maySee } from "../../learn/model-access.js";
import type { ModelRun } from "../../learn/reading/by-model.js";
import { addToEstimate, type Estimate } from "../../learn/reading/pages/estimate.js";
import type { Wanted } from "../../learn/reading/unread.js";
import { findSessionHeader } from "../../store/sessions/sessions.js";
import { estimateReading, roundedUp } from "./by-model.js";

/**
 * Estimates what a model would be sent after an ingest: the sessions that a dry run would store, plus the stored unread ones that
 * match `wanted`.
 */
export function forecastOf(run: ModelRun, wanted: Wanted): { onWouldStore: OnWouldStore; total(): Promise<Estimate> } {
  const sum = { sessions: 0, calls: 0, input_tokens: 0 };
  const met = new Set<number>();
  return {
    async onWouldStore({ session, project }, key) {
      if (!maySee(run.model, project ?? unscoped(), session.cwd, run.config)) return;
      if (key !== null) met.add(key);
      const known = key === null ? undefined : await findSessionHeader(run.store, { keys: [key] });
      const turns = storedTurns(session).map((turn, at) => ({ ...turn, turn: at + 1 }));
      addToEstimate(sum, { turns, profile: known?.profile ?? DEFAULT_PROFILE, model_turn: known?.model_turn ?? 0 }, run.config);
    },
    total: async () => roundedUp(await estimateReading(run, wanted, sum, met)),
  };
}
