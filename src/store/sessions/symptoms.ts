import type { Speaker, TurnMetadata } from "../../core/session.js";
import { batches, type Store } from "../store.js";

/** Agents make several calls at once, so the one that failed may be this many turns before its result. */
const FARTHEST_CALL = 8;

export interface PlacedTurn {
  session_key: number;
  turn: number;
  speaker: Speaker;
  text: string;
  at: string | null;
}

export interface FailedCall extends PlacedTurn {
  tool: string;
  /** The tool calls made since the last turn that was not a tool's, latest first. One of them is the call that failed. */
  calls: string[];
}

export async function readFailedCalls({ db }: Store, sessionKeys: number[]): Promise<FailedCall[]> {
  const found: FailedCall[] = [];
  for (const batch of batches(sessionKeys)) {
    const rows = await db
      .selectFrom("turns as failure")
      .innerJoin("turns", (join) =>
        join
          .onRef("turns.session_key", "=", "failure.session_key")
          .onRef("turns.turn", "<=", "failure.turn")
          .on((eb) => eb("turns.turn", ">=", eb("failure.turn", "-", FARTHEST_CALL))),
      )
      .select(["turns.session_key", "turns.turn", "turns.speaker", "turns.at", "turns.metadata", "failure.turn as failure"])
      .select((eb) => eb.case().when("turns.speaker", "=", "tool").then(eb.ref("turns.text")).else("").end().as("text"))
      .where("failure.session_key", "in", batch)
      .where("failure.speaker", "=", "tool")
      .where("failure.state", "=", "live")
      .where("failure.metadata", "like", '%"failed":true%')
      .orderBy("failure.session_key")
      .orderBy("failure.turn")
      .orderBy("turns.turn", "desc")
      .execute();
    let open: FailedCall | undefined;
    for (const { failure, metadata, ...turn } of rows) {
      const { tool = "", failed }: TurnMetadata = JSON.parse(metadata ?? "{}");
      if (turn.turn === failure) {
        open = { ...turn, tool, calls: [] };
        found.push(open);
      } else if (turn.speaker !== "tool") open = undefined;
      else if (!failed) open?.calls.push(turn.text);
    }
  }
  return found;
}
