import JSON5 from "json5";

/** A value's offsets in the text. Only maps and lists have members. */
export interface Outline {
  start: number;
  end: number;
  members?: Member[];
}

export interface Member {
  key: string | number;
  start: number;
  value: Outline;
  /** The offset of the comma that follows it. */
  comma?: number;
}

const GAP = /(?:\s+|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/)*/y;
const ATOM = /"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^'\\]*(?:\\[\s\S][^'\\]*)*'|[^\s,:{}[\]/]+/y;

/** The outline of valid JSON, JSON with comments or JSON5. Undefined where the text holds no value. */
export function outline(text: string): Outline | undefined {
  let at = 0;
  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const taken = pattern.exec(text)?.[0] ?? "";
    at += taken.length;
    return taken;
  };

  function readValue(): Outline {
    const start = at;
    const close = { "{": "}", "[": "]" }[text.charAt(at)];
    if (!close) return { start, end: start + take(ATOM).length };
    const members: Member[] = [];
    at++;
    for (take(GAP); at < text.length && text[at] !== close; take(GAP)) {
      const member: Member = { start: at, key: close === "}" ? readKey() : members.length, value: readValue() };
      take(GAP);
      if (text[at] === ",") member.comma = at++;
      members.push(member);
    }
    return { start, end: ++at, members };
  }

  function readKey(): string {
    const key = take(ATOM);
    take(GAP);
    at++;
    take(GAP);
    if (!/^["']/.test(key)) return key;
    return key.includes("\\") ? JSON5.parse(key) : key.slice(1, -1);
  }

  take(GAP);
  return at < text.length ? readValue() : undefined;
}
