import { expect, it } from "vitest";
import { mayBeAboutOneCustomer } from "./doubtful-subject.js";

it.each([
  "Always bill Norvik Marine quarterly.",
  "Never take deposits for the Halden-Ruiz wedding.",
  "Always waive delivery for them.",
  "Never change their plan by phone.",
])("doubts: %s", (rule) => expect(mayBeAboutOneCustomer(rule)).toBe(true));

it.each([
  "Always ship returns by Royal Mail.",
  "Always send chargebacks to the Risk Desk.",
  "Never refund to PayPal.",
  "Never ask customers for their password.",
  "Always tell a caller that they are recorded.",
  "If someone threatens to sue, always pass them to Legal.",
])("takes as general: %s", (rule) => expect(mayBeAboutOneCustomer(rule)).toBe(false));
