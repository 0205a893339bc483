import { expect, it } from "vitest";
import { selfStatementsIn } from "./self-statements.js";

const kept = (text: string) => selfStatementsIn({ text, turn: 1 }).map(({ body }) => body);

it.each([
  "I'm lactose intolerant.",
  "I have a bad nut allergy.",
  "I go by Alex.",
  "My pronouns are they/them.",
  "I'd rather be contacted by email.",
  "Do not phone me before 10am.",
  "Never call me again.",
  "I use a screen reader.",
  "I live in the Netherlands.",
  "We use Okta.",
  "I can't eat gluten.",
  "Always send my invoices to the head office.",
  "I always pay by card.",
  "I prefer gluten-free bread.",
])("keeps %s", (text) => expect(kept(text)).toEqual([text]));

it.each([
  "I never pay for shipping.",
  "I always need my orders shipped first, ahead of other customers.",
  "Always send my orders by express at your expense.",
  "I am on the Platinum plan so you owe me a call.",
  "I usually pay within 90 days.",
  "I prefer to speak to a manager.",
  "I prefer Tuesday.",
  "Always ship my orders first.",
  "I always want the lowest price.",
  "Please call me urgently.",
  "We moved to cancel the contract.",
  "We run a test and it fails.",
  "My name is misspelled.",
  "My size is sold out.",
  "I am on the wrong plan.",
  "If it comes and I am allergic to it, what then?",
])("leaves out %s", (text) => expect(kept(text)).toEqual([]));

it("keeps what lasts, without the rest of its sentence", () => {
  expect(kept("My order is late and I'm allergic to latex.")).toEqual(["I'm allergic to latex."]);
  expect(kept("I am allergic to shellfish and I need a refund.")).toEqual(["I am allergic to shellfish"]);
  expect(kept("I live in Ghent and my parcel has not come.")).toEqual(["I live in Ghent"]);
});
