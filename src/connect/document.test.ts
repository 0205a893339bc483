import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Document } from "./document.js";
import { commentedJson, json, json5, jsonc } from "./syntax/json.js";
import { toml } from "./syntax/toml.js";
import { yaml } from "./syntax/yaml.js";

const PATH = ["servers", "lerim"];
const ENTRY = { command: "C:\\a b\\node's é.exe", args: ["no", "# x: y"], env: { HOME: "on" } };

const LAYOUTS = [
  [
    json,
    [
      "",
      "{}",
      "{ }\n",
      '{"servers":null}',
      '{"servers":{"a":1},"b":[]}',
      '{\n\t"servers": {\n\t}\n}',
      '{"servers":{},"servers":{"a":1}}',
    ],
  ],
  [json, ['{ "servers": {\n  "a": 1 }\n}', '{"\\u0073ervers": {"a": "}\\""}}', '{\n  "a": 1\n  , "b": 2\n}']],
  [
    jsonc,
    [
      "// only this",
      "/* a */\n",
      '{"servers":{ // none\n}}',
      '{"servers":{"a":1 /* x */ , /* y */}}',
      '{"a":1 // z\n,}',
      "{ /* c */ }",
    ],
  ],
  [json5, ["{servers:{a:+1,b:.5,c:0xff,'d':'}\\'',},}", "// note\n", "{a:Infinity// x\n}"]],
  [
    toml,
    [
      "",
      "a = 1",
      "# c\n\n\n",
      "[servers]",
      "servers = {}\n",
      "servers = { a.b = 1 } # c\n",
      "servers.a.b = 1\n[z]\n",
      "[[list]]\nat = 1979-05-27\n",
    ],
  ],
  [toml, ["big = 9007199254740993\nn = nan\n", "s = '''\n[servers.lerim]\n'''", "['servers'.\"a\"] # c\n  x = 1\n"]],
  [
    yaml,
    [
      "",
      "---\n",
      "# c",
      "a: 1\n...\n",
      "servers:",
      "servers: ~\n",
      "servers: null # c\n",
      "servers: {a: 1}\n",
      "{}\n",
      '{"a": 1}',
    ],
  ],
  [
    yaml,
    [
      "servers:\n    # first\n    a: |+\n      x\n\nb: 1\n",
      "  a: 1\n  b: 2\n",
      "'servers': # c\n  a:\n  - 1\n",
      "a: >\n  text\n",
      "a: !env X\n",
    ],
  ],
].flatMap(([syntax, texts]) => texts.map((text) => ({ syntax, text })));

describe.each([
  ["as typed", (text) => text],
  ["with a byte-order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
])("a config saved %s", (_, save) => {
  it.each(LAYOUTS)("takes, updates and gives up an entry: $syntax.name $text", ({ syntax, text }) => {
    const original = new Document("config", syntax, save(text));
    const added = original.set(PATH, ENTRY);
    expect(added.get(PATH)).toEqual(ENTRY);

    const updated = added
      .set([...PATH, "args"], ["x"])
      .set([...PATH, "env", "MORE"], "1")
      .set([...PATH, "enabled"], true);
    expect(updated.get(PATH)).toEqual({ ...ENTRY, args: ["x"], env: { HOME: "on", MORE: "1" }, enabled: true });
    for (const edited of [added, updated]) expect(original.resembles(edited.remove(PATH, original))).toBe(true);
  });
});

describe("an edit", () => {
  it("is undone byte for byte in any JSON that has other servers", () => {
    const map = fc.dictionary(fc.stringMatching(/^[a-k"/\\é]{1,4}$/), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 });
    fc.assert(
      fc.property(map, map, fc.constantFrom(0, 2, 4, "\t"), (rest, servers, indent) => {
        const text = JSON.stringify({ servers, ...rest }, null, indent);
        const added = new Document("config", json, text).set(PATH, ENTRY);
        expect(JSON.parse(added.text).servers.lerim).toEqual(ENTRY);
        expect(added.remove(PATH).text).toBe(text);
      }),
      { seed: 1 },
    );
  });

  it.each([
    [jsonc, '{"servers": {\n// ours\n"lerim": {}, "b": 1}}', '{"servers": {\n// ours\n "b": 1}}'],
    [jsonc, '{"servers": {\n  "lerim": {},\n  // theirs\n  "b": 1\n}}', '{"servers": {\n  // theirs\n  "b": 1\n}}'],
    [toml, "[servers.lerim]\na = 1\n\n# theirs\n[x]\n\n[servers.lerim.env]\nb = 2\n", "\n# theirs\n[x]\n"],
    [toml, "[servers]\nlerim.a = 1\nb = 2 # kept\nlerim.c = 3\n", "[servers]\nb = 2 # kept\n"],
    [yaml, "servers:\n  lerim:\n    args:\n    - a\n    # about b\n  b: 1\n", "servers:\n    # about b\n  b: 1\n"],
  ])("removes an entry that others have since written around: %#", (syntax, before, after) => {
    expect(new Document("config", syntax, before).remove(PATH).text).toBe(after);
  });

  it.each([
    [yaml, "base: &base\n  a: 1\nservers: *base\n", /cannot edit safely/],
    [yaml, "servers: &shared\n  a: 1\nother: *shared\n", /cannot edit safely/],
    [yaml, "a: 1\n---\nb: 2\n", /multiple docs on line 2/],
    [json, '{\n"key": "sk-secret" // c\n}', /^(?!.*secret).*on line 2/],
    [commentedJson, '{"a": 1,}', /not valid JSON/],
    [toml, 'a = 1\nkey = "sk-secret\n', /^(?!.*secret).*on line 2/],
    [toml, "[[servers]]\n", /other than a map/],
  ])("is refused where it would be wrong or the client could not read the file: %#", (syntax, text, reason) => {
    expect(() => new Document("config", syntax, text).set(PATH, ENTRY)).toThrow(reason);
  });
});
