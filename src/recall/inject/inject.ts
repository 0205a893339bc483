import type { Config } from "../../core/config/config.js";
import { LIMITS } from "../../core/limits.js";
import { shorten } from "../../core/text.js";
import type { Injection } from "../../store/records/injections.js";
import type { Store } from "../../store/store.js";
import { buildBrief } from "../brief.js";
import { asksToResume } from "../handoff/asking.js";
import type { Selection } from "../selection.js";
import { type Budget, fits, type Served, wrap } from "../serve.js";

/** Small enough for every client's byte limit, even at three bytes a character. */
const HANDOFF_CHARACTERS = 3000;
const BRIEF_SHARE = 0.25;
/** A brief's heading and last line take about this much. */
const SHORTEST_BRIEF = 250;
const NOTHING: Served = { text: "", record_ids: [] };

export interface Wanted {
  brief: boolean;
  prompt: string;
  /** The prompt is the conversation's first. */
  first: boolean;
  /** The conversation's id. */
  session: string;
  /** The injections that the conversation has received already. */
  held: Injection[];
  budget: Budget;
}

/** The configured injection size, capped at what clients pass on without truncating. */
export function budgetOf({ settings }: Config, bytes = Infinity): Budget {
  return { characters: Math.min(settings.brief.max_chars, LIMITS.injectionCharacters), bytes };
}

/** The text for one hook: the brief if wanted, then a handoff or the records relevant to the prompt and not yet served. */
export async function assembleInjection(store: Store, selection: Selection, wanted: Wanted): Promise<Served> {
  const { budget } = wanted;
  const brief = wanted.brief ? await briefBeside(NOTHING, store, selection, budget) : NOTHING;
  const served = new Set([brief, ...wanted.held].flatMap(({ record_ids }) => record_ids));
  // A conversation gets its brief only once, so reserve part of the budget for it before recalling for the prompt.
  const left = {
    ...budget,
    characters: budget.characters - Math.min(brief.text.length, Math.ceil(budget.characters * BRIEF_SHARE)),
  };
  const recalled =
    (wanted.first && asksToResume(wanted.prompt) && (await wrappedHandoff(store, selection, wanted.session, left.characters))) ||
    (wanted.prompt &&
      (await (
        await import("./prompt.js")
      ).recallForPrompt(store, wanted.prompt, selection, served, { ...wanted, budget: left }))) ||
    NOTHING;
  if (!recalled.text || fits(joined(brief, recalled).text, budget)) return joined(brief, recalled);
  const shorter = await briefBeside(recalled, store, selection, budget);
  return shorter.text ? joined(shorter, recalled) : brief;
}

/** The longest brief that fits the budget together with some other text. */
async function briefBeside(other: Served, store: Store, selection: Selection, budget: Budget): Promise<Served> {
  const taken = other.text ? other.text.length + 1 : 0;
  for (let room = budget.characters - taken; room >= SHORTEST_BRIEF; room = Math.floor(room * 0.8)) {
    const brief = await wrappedBrief(store, selection, room);
    if (fits(joined(brief, other).text, budget)) return brief;
  }
  return NOTHING;
}

async function wrappedBrief(store: Store, selection: Selection, characters: number): Promise<Served> {
  const { text, record_ids, omitted } = await buildBrief(store, selection, characters - wrap("").length);
  return record_ids.length + omitted > 0 ? { text: wrap(text), record_ids, omitted } : NOTHING;
}

async function wrappedHandoff(store: Store, selection: Selection, session: string, budget: number): Promise<Served | undefined> {
  const handoff = await (await import("../handoff/handoff.js")).buildHandoff(store, selection, session);
  const room = Math.min(budget, HANDOFF_CHARACTERS) - wrap("").length;
  return handoff && { text: wrap(shorten(handoff.text, room)), record_ids: [], quoted: handoff.session.key };
}

function joined(brief: Served, recalled: Served): Served {
  const text = [brief.text, recalled.text].filter(Boolean).join("\n");
  return { ...brief, ...recalled, text, record_ids: [...brief.record_ids, ...recalled.record_ids] };
}
