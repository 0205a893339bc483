import { expect, it } from "vitest";
import { htmlText } from "./html.js";

it("decodes every named and numbered entity once, and leaves what is none", () => {
  expect(htmlText("<p>Caf&eacute;&nbsp;&#8364;5 &amp;lt; R&D &copy=1 &nosuch;</p>")).toBe("Café €5 &lt; R&D &copy=1 &nosuch;\n");
});
