/** Common verbs of instructions, in their base form. An English imperative can be recognised only by such a verb at its start. */
const VERBS = new Set(
  `accept acknowledge add address adopt align allow amend analyse analyze announce annotate answer append apply approve archive ask assert
  assign assume attach audit avoid back backfill base batch be begin benchmark block branch break bring build bump bypass cache call cancel
  capture catch change charge check checkout choose cite clean clear close collect come comment commit compare compile complete configure
  confirm consider consult contact continue convert copy count cover create critique cut debug declare define delegate delete deliver deploy
  describe design disable disclose discuss do document double-check download draft drop edit email enable encrypt end enforce ensure
  escalate escape evaluate exclude execute explain export expose extract favor favour fetch file fill filter find finish fix flag follow
  force force-push format forward generate get give go group guess handle hard-code hardcode hash hide hold ignore implement import include
  indent inform inline insert inspect install introduce invent investigate invoke issue keep kill label launch leave let limit link lint list
  load lock log look maintain make mark mask match measure mention merge migrate mock modify monitor move name note notify offer open order
  output override overwrite page parse pass paste patch pause pick pin place plan point post prefer prefix prepare present preserve print
  promise propose provide publish pull push put quote raise reach read rebase rebuild record redact redeploy refactor refer reference
  refresh refund regenerate register reject release rely remind remove rename render repeat replace reply report reproduce request require
  rerun reset resolve respect respond restart restore retain retry return reuse revert review rewrite roll rotate round route run sanitise
  sanitize save scan schedule search seek send separate serve set share ship show sign simplify skip sleep sort speak specify spell split
  squash stage start state stay stick stop store strip submit suggest summarise summarize suppress swallow switch sync tag take talk target
  tell test think throw touch track translate treat trigger trust try turn type update upgrade upload use validate vendor verify wait waive warn
  watch work wrap write`.split(/\s+/),
);

/** Whether a text opens with a verb in its base form. */
export function opensWithVerb(text: string): boolean {
  return VERBS.has(/^[a-z]+(?:-[a-z]+)?(?=[\s,]|$)/i.exec(text)?.[0].toLowerCase() ?? "");
}
