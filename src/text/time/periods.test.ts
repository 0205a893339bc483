import { expect, it } from "vitest";
import { describePeriod } from "../../core/record.js";
import { periodIn, withoutPeriod } from "./periods.js";

// A Wednesday.
const SAID = "2031-06-11T12:00:00";

it.each([
  ["Until 30 June, waive the fee.", "until 2031-06-30"],
  ["Waive the fee through July 4th, 2031.", "until 2031-07-04"],
  ["Waive the fee until the end of the month.", "until 2031-06-30"],
  ["Waive the fee (valid until 2031-08-01).", "until 2031-08-01"],
  ["Until Friday waive the fee.", "until 2031-06-13"],
  ["Until the end of February, waive the fee.", "until 2032-02-29"],
  ["Starting 1 March, waive the fee.", "from 2032-03-01"],
  ["Effective June 1: waive the fee.", "from 2031-06-01"],
  ["Waive the fee from September onwards.", "from 2031-09-01"],
  ["As of 15.07.2031, waive the fee.", "from 2031-07-15"],
  ["From next month, waive the fee.", "from 2031-07-01"],
  ["Between 20 December and 6 January, waive the fee.", "from 2031-12-20 until 2032-01-06"],
  ["From 1 to 15 August, waive the fee.", "from 2031-08-01 until 2031-08-15"],
  ["Waive the fee up until 30 June at the latest.", "until 2031-06-30"],
  ["Waive the fee; it expires on 31 August.", "until 2031-08-31"],
  ["Waive the fee. This applies until 30 June.", "until 2031-06-30"],
  ["From next May, waive the fee.", "from 2032-05-01"],
  ["Beginning in 2033, waive the fee.", "from 2033-01-01"],
  ["Starting 1 July, waive the fee until 31 July.", "from 2031-07-01 until 2031-07-31"],
])("reads %s", (statement, period) => {
  expect(describePeriod(periodIn(statement, SAID))).toBe(period);
  expect(withoutPeriod(statement).toLowerCase()).toBe("waive the fee.");
});

it.each([
  "We are open Monday through Friday.",
  "From Monday to Friday, answer within an hour.",
  "Orders from 1 March need a new label.",
  "Never refund orders placed until 30 June.",
  "Keep retrying until 5 attempts have failed.",
  "Only staff from marketing may post.",
  "Refund up to 30 may be approved.",
  "Hold the parcel until they may collect it.",
])("finds none in %s", (statement) => {
  expect([periodIn(statement, SAID), withoutPeriod(statement)]).toEqual([{ starts_at: null, ends_at: null }, statement]);
});

it("does not guess at a date that could be two, or is none", () => {
  expect([periodIn("Until 03/04/2032, waive it.", SAID), periodIn("Until 31 June, waive it.", SAID)]).toEqual([
    undefined,
    undefined,
  ]);
});
