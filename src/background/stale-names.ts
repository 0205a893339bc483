import type { MemoryRecord } from "../core/record.js";
import { type CodeName, codeNames } from "../core/records/code-names.js";
import type { GitContents } from "../runtime/git-contents.js";
import type { NameState } from "../store/records/code-names.js";

const DAY = 86_400_000;
/** How long after a record was said its change is assumed to have reached the main branch. */
const SETTLING = 2 * DAY;
/** A record with such words may name the code that its own change removed, so it is not checked against the commit before. */
const REMOVES =
  /\b(?:remov|delet|dropp?|replac|renam|migrat(?:ed|ing)|switch(?:ed|ing)|instead of|rather than|no longer|legacy|old\b)|[(,] ?not\b/i;

type Named = Pick<MemoryRecord, "record_id" | "body" | "applies" | "said_at">;

/**
 * The state of each code name in these records. A name that is absent now is `gone` only if the repository once had it: at an
 * earlier check, when the record was said, or `SETTLING` later. Otherwise it is `foreign`: an example, or another project's.
 */
export function nameStates(records: Named[], before: NameState[], git: GitContents): NameState[] {
  const known = new Map(before.map(({ record_id, name, state }) => [`${record_id} ${name}`, state]));
  const named = records.flatMap((record) =>
    codeNames(record).map((name) => ({ record, name, was: known.get(`${record.record_id} ${name.key}`) })),
  );
  const present = git.holding(named.map(({ name }) => name));
  const unexplained = named.filter(({ name, was }) => !was && !present.has(name.text));
  const history = unexplained.length > 0 ? git.history() : [];
  const commitsOf = ({ said_at, body }: Named): string[] =>
    (REMOVES.test(body) ? [SETTLING] : [0, SETTLING]).flatMap(
      (wait) => history.find(({ at }) => at <= Date.parse(said_at) + wait)?.commit ?? [],
    );
  const asked = new Map<string, CodeName[]>();
  for (const { record, name } of unexplained)
    for (const commit of commitsOf(record)) asked.set(commit, [...(asked.get(commit) ?? []), name]);
  const held = new Map([...asked].map(([commit, names]) => [commit, git.holding(names, commit)]));

  const stateOf = ({ record, name, was }: (typeof named)[number]): NameState["state"] => {
    if (present.has(name.text)) return "present";
    if (was) return was === "present" ? "gone" : was;
    return commitsOf(record).some((commit) => held.get(commit)?.has(name.text)) ? "gone" : "foreign";
  };
  return named.map((one) => ({ record_id: one.record.record_id, name: one.name.key, state: stateOf(one) }));
}
