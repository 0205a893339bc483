import { expect, it } from "vitest";
import { withoutPrivate } from "./private.js";
import { redact } from "./redact.js";

it.each([
  ["ssh -i <private key> and go on", "ssh -i <private key> and go on"],
  [
    "use <private ip> then <private>mine</private> and <private host name>.",
    "use <private ip> then [private] and <private host name>.",
  ],
  ["a <private note>mine</private> b", "a [private] b"],
  ['a <private why="health">mine', "a [private]"],
  ["a <private >mine", "a [private]"],
  ["a <private>mine <private key> too</private> b", "a [private] b"],
])("tells a placeholder from a tag in %j", (text, kept) => {
  expect(withoutPrivate(text)).toBe(kept);
});

it.each([
  ["a <private>b</private> c <PRIVATE>d\ne</Private> f", "a [private] c [private] f"],
  ["a <private>b <private>c</private> d</private> e", "a [private] e"],
  ["a <private>b", "a [private]"],
  ["a</private> b", "[private] b"],
  ["a &lt;private&gt;b&lt;/private&gt; c", "a [private] c"],
  ["private int a; <privateKey> <private/>", "private int a; <privateKey> <private/>"],
])("reads the private tags in %j", (text, kept) => expect(redact(text)).toBe(kept));
