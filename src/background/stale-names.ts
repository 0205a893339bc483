import type { MemoryRecord } from "../core/record.js";
import { type CodeName, codeNames } from "../core/records/code-names.js";
import type { GitContents } from "../runtime/git-contents.js";
import type { NameState } from "../store/records/code-names.js";

const DAY = 86_400_000;
/** A record's own work reaches the main line within this time. */
const SETTLING = 2 * DAY;
/** Such a record may name the very thing that its work took out. */
const REMOVES =
  /\b(?:remov|delet|dropp?|replac|renam|migrat(?:ed|ing)|switch(?:ed|ing)|instead of|rather than|no longer|legacy|old\b)|[(,] ?not\b/i;

type Named = Pick<MemoryRecord, "record_id" | "body" | "applies" | "said_at">;

/**
 * What has become of each name in these records. One is `gone` only if the repository once had it: at an earlier check, or in
 * the commit that was the latest when the record was said or had settled. Any other may be an example, or another project's.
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
