import { expect, it } from "vitest";
import { underProfile } from "./personal.js";
import { redact } from "./redact.js";

it("masks personal details, and leaves order numbers, dates and versions", () => {
  const masked = (text) => underProfile({ mask_personal: true }, () => redact(text));
  const details = {
    email: ["jo.o'neil+shop@mail.example.co.uk", "jürgen@müller.example"],
    phone: [
      "+44 20 7946 0958",
      "+14155550132",
      "(415) 555-0132",
      "415.555.0132",
      "06 39 98 12 34",
      "030/23125123",
      "07700900123",
    ],
    card: ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005"],
  };
  for (const [kind, values] of Object.entries(details))
    for (const value of values) expect(masked(`It is ${value}.`)).toBe(`It is [REDACTED:${kind}].`);
  const plain = "Order 4111111111111112 of 2026-03-02 10:00:15, 02.03.2026, #0123456789, 10.20.30.40, react@18.2.0, 1,250.00 €";
  expect(masked(plain)).toBe(plain);
});
