import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { type Effect, effectLabel } from "../../src/core/records/effect.js";
import { shorten } from "../../src/core/text.js";
import type { Outcome } from "../../src/operations/records/correction.js";
import { call, type Input, type Notice, notice, type Result } from "../api.js";
import { link, useRoute } from "../route.js";
import { reload, shared, useShared } from "../state.js";
import { Button, Dialog } from "./controls.js";
import { Badge } from "./frame.js";
import { Words } from "./words.js";

type Name = "edit" | "review" | "undo";

interface Options {
  /** What the toast says when it is done. */
  said: string;
  /** The ids of the other records that the page has already said will change. These need no confirmation. */
  shown?: string[];
}

const NAMED_IN_TOAST = 2;

const question = shared<{ effects: Effect[]; answer(agreed: boolean): void } | undefined>(undefined);

/**
 * Sends a correction, and offers Undo in the toast. If it would retire or restore a record outside `shown`, the server applies
 * nothing and returns the effects; the person confirms them in a dialog, and it is sent again. Undefined if they cancel.
 */
export async function attempt<Chosen extends Name>(
  name: Chosen,
  input: Input<Chosen>,
  { said, shown = [] }: Options,
): Promise<Result<Chosen> | undefined> {
  for (let only_affecting = shown; ; ) {
    const made: Result<Name> = await call(name, { ...input, only_affecting });
    if (made.applied) {
      const changeSet = typeof made.change_set === "string" ? made.change_set : undefined;
      const undo: Notice["undo"] = changeSet ? () => call("undo", { record_id: changeSet }) : undefined;
      notice.set({ text: [said, ...summaryOf(made)].join(" "), undo });
      return made as Result<Chosen>;
    }
    if (!(await new Promise<boolean>((answer) => question.set({ effects: made.effects, answer })))) return undefined;
    only_affecting = made.effects.map(({ record_id }) => record_id);
  }
}

/** Calls `attempt`, shows any error in the toast, and reloads the page's data. */
export function correct<Chosen extends Name>(name: Chosen, input: Input<Chosen>, options: Options): Promise<unknown> {
  return attempt(name, input, options).catch(showFailure).finally(reload);
}

export function showFailure({ message }: Error): undefined {
  notice.set({ text: message, failed: true });
}

function summaryOf({ effects }: Outcome): string[] {
  const named = effects.slice(0, NAMED_IN_TOAST).map(({ effect, body }) => `${effectLabel(effect)}: “${shorten(body, 80)}”`);
  return effects.length > NAMED_IN_TOAST ? [...named, `and ${effects.length - NAMED_IN_TOAST} more.`] : named;
}

export function Consent(): VNode | null {
  const asked = useShared(question);
  const answer = (agreed: boolean): void => {
    question.get()?.answer(agreed);
    question.set(undefined);
  };
  // Navigating away, as with Back, cancels an open question.
  const { page, id } = useRoute();
  useEffect(() => answer(false), [page, id]);
  if (!asked) return null;
  return (
    <Dialog title="This also changes what is served" onClose={() => answer(false)}>
      <div class="card">
        {asked.effects.map((effect) => (
          <EffectRow key={effect.record_id + effect.effect} {...effect} planned />
        ))}
      </div>
      <div class="actions">
        <Button onPress={() => answer(false)}>Cancel</Button>
        <Button tone="primary" onPress={() => answer(true)}>
          Go ahead
        </Button>
      </div>
    </Dialog>
  );
}

export function EffectRow({ effect, record_id, body, was, by, planned }: Effect & { planned?: boolean }): VNode {
  const Row = planned ? "div" : "a";
  const tone = ["added", "accepted", "restored"].includes(effect)
    ? "good"
    : effect === "replaced" || effect === "retired"
      ? "bad"
      : "plain";
  return (
    <Row class="row" href={planned ? undefined : link("records", record_id)}>
      <span class="facts">
        <Badge tone={tone}>{effectLabel(effect, !planned)}</Badge>
      </span>
      <span>
        <Words text={body} />
      </span>
      {was !== undefined && (
        <small>
          Was: <Words text={was} />
        </small>
      )}
      {by && (
        <small>
          {effect === "merged" ? "Into" : "By"}: <Words text={by.body} />
        </small>
      )}
    </Row>
  );
}
