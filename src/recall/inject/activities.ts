import { memoised } from "../../core/memo.js";
import type { Kind } from "../../core/record.js";
import { isEveryday } from "../../text/everyday-words.js";
import { stem } from "../../text/words.js";

/** A routine piece of work, which people ask for in a word or two and make standing rules about. */
interface Activity {
  /** Verbs that name the activity by themselves: "publish". */
  verbs?: string;
  /** Verbs that name the activity together with one of its `things`: "cut a release". */
  doing?: string;
  things?: string;
}

const MAKE = "create make do prepare";
const ACTIVITIES = new Map<string, Activity>([
  ["commit", { verbs: "commit amend", doing: `${MAKE} write`, things: "commit" }],
  ["push", { verbs: "push" }],
  ["merge", { verbs: "merge squash" }],
  ["rebase", { verbs: "rebase" }],
  ["pull request", { doing: `${MAKE} open raise submit draft write`, things: "pr mr" }],
  ["branch", { verbs: "branch", doing: `${MAKE} start`, things: "branch" }],
  ["release", { verbs: "release publish", doing: `${MAKE} cut tag bump`, things: "release version" }],
  ["deploy", { verbs: "deploy redeploy", doing: `${MAKE} run start`, things: "deployment deploy" }],
  ["write tests", { doing: "add write create", things: "test" }],
  ["run tests", { doing: "run rerun", things: "test" }],
  ["migrate", { verbs: "migrate", doing: `${MAKE} add write generate run apply`, things: "migration" }],
  ["add a dependency", { verbs: "install", doing: "add upgrade update bump", things: "dependency dep package library" }],
  ["document", { verbs: "document", doing: "add write update", things: "doc documentation readme" }],
  ["update the changelog", { doing: "add write update", things: "changelog" }],
]);

/** Rewrites other phrasings into the words that `ACTIVITIES` lists. */
const REWORDED: [RegExp, string][] = [
  [/’/g, "'"],
  [/\b(?:pull|merge) request/g, "pr"],
  [/\b(?:new|fresh|feature|separate) branch/g, ", create branch"],
];
const SENTENCE_END = /[.;!?]+(?:\s|$)|\n/;
const CLAUSE_END = /[.,;:!?]+(?:\s|$)|\n|\s[-–—]\s|\b(?:and|then|but|so)\b/;
/** Filler that may precede the verb of a request: "ok", "please", "can you". */
const LEAD_IN =
  /^(?:[^\p{L}]|(?:ok(?:ay)?|yes|yeah|yep|great|now|also|just|first|please|pls|go ahead|git|gh|force|let'?s|(?:can|could|would|will) (?:you|we)|(?:i|we|you) (?:need|want|have)(?: you)? to|(?:we|you) (?:should|can)|(?:time|remember|(?:don'?t )?forget|make sure) to)\b)*/u;
/** An inflected verb is not a request: "committed" and "releases" only report. */
const INFLECTED = /(?:[^e]ed|ing|[^s]s)$/;
/** Words that make a sentence a rule about the activity named just after them: "before pushing". */
const RULE_BEFORE = /^(?:before|after|when(?:ever)?|always|never|don'?t|not|must|should|every|each|only|avoid)$/;
/** Words that make a sentence a rule about the thing named just before them: "PR titles", "migrations must". */
const RULE_AFTER = /^(?:messages?|subjects?|titles?|descriptions?|bod(?:y|ies)|names?|notes|entries|must|should|always|never)$/;
/** A decision counts as a standing rule only if it has one of these words. Most decisions are one-off. */
const STANDING = /\b(?:always|never|must|before)\b/i;
const OCCASION = /\b(?:before|after|when(?:ever)?) (\p{L}{3,}ing)\b/gu;
/** The most words after a verb in which to look for its object: "open a small draft PR". */
const REACH = 4;

const stemsOf = memoised((list: string) => new Set(list.split(" ").map(stem)), 100);

/** The work that a prompt asks for: "commit and open a PR", but not "which commit broke it?". */
export function activitiesAsked(prompt: string): Set<string> {
  const requests = reworded(prompt)
    .split(CLAUSE_END)
    .map((clause) => wordsOf(clause.replace(LEAD_IN, "")).slice(0, 1 + REACH))
    .filter(([verb]) => verb && !INFLECTED.test(verb));
  return new Set(requests.flatMap((request) => begunBy(request.map(stem))));
}

/** The work that a rule governs: "lint before pushing", "PR titles name the ticket", but not "find a commit by its trailer". */
export function activitiesGoverned(kind: Kind, statement: string): Set<string> {
  const stands = kind === "constraint" || kind === "preference" || (kind === "decision" && STANDING.test(statement));
  return new Set(stands ? reworded(statement).split(SENTENCE_END).flatMap(governedIn) : []);
}

/** The words that a rule may use for this activity, to look rules up by even if the prompt used a synonym. */
export function wordsNaming(activity: string): string[] {
  const known = ACTIVITIES.get(activity);
  return known ? [...new Set([activity, ...wordsOf(`${known.verbs ?? ""} ${known.things ?? ""}`)])] : [];
}

function governedIn(sentence: string): string[] {
  const said = wordsOf(sentence);
  const stems = said.map(stem);
  const isBound = (at: number): boolean => said.slice(Math.max(0, at - REACH + 1), at).some((word) => RULE_BEFORE.test(word));
  const named = listed((activity) =>
    stems.some(
      (one, at) =>
        (among(activity.verbs, one) && (at === 0 || isBound(at))) ||
        (among(activity.things, one) && RULE_AFTER.test(said[at + 1] ?? "")) ||
        isDoneTo(activity, stems.slice(at, at + 1 + REACH)),
    ),
  );
  return [...named, ...[...sentence.matchAll(OCCASION)].flatMap(([, verb = ""]) => begunBy([stem(verb)]))];
}

/** The activities that a clause begins with. An unlisted verb is its own activity, so "refund him" matches "before refunding". */
function begunBy(stems: string[]): string[] {
  const [verb = ""] = stems;
  const names = listed((activity) => among(activity.verbs, verb) || isDoneTo(activity, stems));
  return names.length > 0 || isEveryday(verb) ? names : [verb];
}

function isDoneTo({ doing, things }: Activity, [verb = "", ...rest]: string[]): boolean {
  return among(doing, verb) && rest.some((one) => among(things, one));
}

function listed(meets: (activity: Activity) => boolean): string[] {
  return [...ACTIVITIES].flatMap(([name, activity]) => (meets(activity) ? name : []));
}

function among(list: string | undefined, stemmed: string): boolean {
  return list !== undefined && stemsOf(list).has(stemmed);
}

function reworded(text: string): string {
  return REWORDED.reduce((result, [from, to]) => result.replace(from, to), text.toLowerCase());
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+(?:['_-][\p{L}\p{N}]+)*/gu) ?? [];
}
