import { instructionsIn, proseOf } from "../text/instruction-text.js";
import { stanceOf } from "../text/stance.js";
import { sharedCount, words } from "../text/words.js";
import { relationOf } from "./relation.js";

/** Returns a test of whether the text of an instruction file already contains a statement, verbatim or as a repeat. */
export function instructionMatcher(text: string): (statement: string) => boolean {
  const instructions = instructionsIn(text);
  const plain = (line: string): string => words(line).join(" ");
  const verbatim = new Set([...proseOf(text).split(/[\r\n]+/), ...instructions.map((one) => one.text)].map(plain));
  return (statement) => {
    if (plain(statement) !== "" && verbatim.has(plain(statement))) return true;
    const stance = stanceOf(statement);
    return instructions.some(
      ({ stance: own }) =>
        sharedCount(own.terms, stance.terms) > 0 && own.narrows === stance.narrows && relationOf(own, stance) === "repeat",
    );
  };
}
