import { expect, it } from "vitest";
import { caseDetailsOf } from "./case-details.js";

const detail = (said: string, rule: string) =>
  caseDetailsOf({ user_id: "7", turns: [{ speaker: "user", actor: "customer", text: said }] }, { outsiders: ["customer"] })(rule);

it.each([
  ["Hi, it's Marta Kowalski here.", "Always send Marta's parcels by courier."],
  ["My lamp broke.\nBest,\nJonas Berg", "Never charge Jonas Berg for shipping."],
  ["my name is priya nair", "Always call Priya before delivery."],
  ["I order on behalf of Norvik Marine.", "Always invoice Norvik quarterly."],
  ["This is about Halden Tools GmbH.", "Never ship to Halden on credit."],
  ["My van is kt19 wxp.", "Always let KT19 WXP through the gate."],
  ["Hello.", "Always route ZX9-44812 through the Leeds depot."],
  ["Hello.", "Always refund order A12 in full."],
  ["Hello.", "Always deliver to 14 Elm Street after 6pm."],
  ["Hello.", "From now on we will always send you a courier."],
  ["Hello.", "You will never be charged for delivery."],
  ["I am @mkowal on the forum.", "Never unban @mkowal."],
])("after %j, finds one case in %s", (said, rule) => expect(detail(said, rule)).toBeDefined());

it.each([
  ["I am Gold member.", "Always serve Gold members first."],
  ["My RT-5000 broke.", "Always reset an RT-5000 before replacing it."],
  ["I am writing from Norway.", "Always send parcels to Norway by air."],
  ["Please REFUND me.", "Always use the REFUND macro for returns."],
  ["Hello.", "Never approve a payment 250 EUR or higher alone."],
  ["Hello.", "You must never share your password."],
])("after %j, finds none in %s", (said, rule) => expect(detail(said, rule)).toBeUndefined());
