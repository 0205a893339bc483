import { expect, it } from "vitest";
import { mayBeAboutSelf, staysLocal } from "./about-self.js";

it.each([
  ["I prefer tabs.", true],
  ["I’d rather see a diff first.", true],
  ["Always ask me before you commit.", true],
  ["I'm colour blind, so never use red and green alone.", true],
  ["Docker is broken on my laptop.", true],
  ["Keep your answers short.", true],
  ["Reply in German.", true],
  ["Never release on Mondays, I have physio then.", true],
  ["No deploys after three, i pick up the twins", true],
  ["Never page anyone on Wednesday mornings (dialysis).", true],
  ["Avoid Friday releases because the maintainer is away.", true],
  ["We decided to stop night deploys, since I sleep badly.", true],
  ["Montags nie deployen, da bin ich beim Arzt.", true],
  ["Nunca hagas deploy los lunes, voy al hospital.", true],
  ["Never deploy on Mondays, olen silloin hoidossa.", true],
  ["周一不要部署，那天要去医院", true],
  ["Никогда не деплой по понедельникам", true],
  ["Never release on Wednesdays, got radiation then.", true],
  ["never merge thursday afternoons got physio then", true],
  ["Never schedule migrations on clinic days.", true],
  ["Never deploy on the 9th, it's the vigil.", true],
  ["Never release next month as the operation is then.", true],
  ["Never migrate on Mondays; that's support circle night.", true],
  ["Never push to main, it is protected.", false],
  ["Do not deploy during Eid.", true],
  ["No releases after 4pm, Noor has swimming.", true],
  ["Always use large fonts in the dashboard (failing eyesight).", true],
  ["Never autoplay video because it brings on seizures.", true],
  ["Never deploy on Mondays, may gamutan.", true],
  ["Never deploy on Fridays, because support is thin at the weekend.", false],
  ["Never run migrations during business hours or on release days.", false],
  ["Never edit dist/ by hand, since the build overwrites it.", false],
  ["I want you to always run the linter.", false],
  ["no prod deploys on fridays", false],
  ["As I said, never push to main.", false],
  ["Always run sed with -i, and close I/O handles.", false],
  ["Always use Postgres, Redis Streams and Zoë's fork.", false],
  ["I prefer that we use pnpm.", false],
  ["Use pnpm, not npm.", false],
  ["The endpoint must respond in JSON.", false],
  ["The API must respond in under 200 ms.", false],
  ["The service is called my-app, and reads my.cnf.", false],
])("takes %j to be personal: %s", (text, personal) => {
  expect(mayBeAboutSelf(text)).toBe(personal);
});

it("keeps back a wording that took something from a personal quote, and not one that the quote only repeats", () => {
  const evidence = [{ quote: "Never deploy on Mondays." }, { quote: "no Monday deploys, I am at the clinic" }];
  const stays = (body) => staysLocal({ title: body, body, evidence, scope_type: "project" } as never);
  expect([stays("Never deploy on Mondays."), stays("Never deploy on Mondays, a clinic day.")]).toEqual([false, true]);
});
