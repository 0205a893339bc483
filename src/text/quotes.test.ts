import { expect, it } from "vitest";
import { locateQuote } from "./quotes.js";

it.each(["Note", "İzmir İK İçin", "ΟΔΟΣ 😀"])("gives a loose quote's exact wording after %s", (lead) => {
  expect(locateQuote(`${lead}: never **deploy** on Fridays. Thanks`, "Never deploy on fridays")).toBe(
    "never **deploy** on Fridays",
  );
});
