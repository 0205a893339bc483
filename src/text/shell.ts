/** One simple command of a shell line. */
export interface Command {
  /** The program and its arguments, unquoted, without the variables and wrappers in front. */
  words: string[];
  /** The leading variables and wrappers, such as `CI=1` and `sudo`, without the wrappers' flags. */
  front: string[];
  /** The files that its output is redirected to. */
  writes: string[];
}

const DEEPEST = 8;
/** Keywords and programs that only run the command after them, each with the letters of its flags that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    ...Object.fromEntries(
      "if then else elif do while until ! { time nohup exec command builtin".split(" ").map((word) => [word, ""]),
    ),
    ...{ sudo: "ug", doas: "u", env: "uC", nice: "n", timeout: "sk", xargs: "InPLd", watch: "n" },
  }),
);
const MOST_IN_FRONT = 32;
const VARIABLE = /^\w+=/;
const SHELL = /^(?:ba|z|da|k)?sh$/;
const HEREDOC = /<<-?[ \t]*(['"]?)\\?([\w-]+)\1/y;
const REDIRECT = /[<>]+[&|]?/y;
const PLAIN = /[^\s'"\\`$;&|()<>]+/y;

/** The commands that a line would run: those of a chain, a pipe, a substitution or `sh -c`, but not what is quoted or in a heredoc. */
export function commandsIn(line: string, depth = 0): Command[] {
  return depth > DEEPEST ? [] : scan(line, 0, "", depth).commands;
}

/** Reads from `start` to the character `until`, which closes a substitution, or to the end. */
function scan(line: string, start: number, until: string, depth: number): { commands: Command[]; end: number } {
  const commands: Command[] = [];
  const heredocs: string[] = [];
  let current: Command = { words: [], front: [], writes: [] };
  let [word, redirect, quoted, at, groups] = [undefined as string | undefined, "", false, start, 0];
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(line);
    at += match?.[0].length ?? 0;
    return match;
  };
  const add = (text: string, length = text.length): void => {
    word = (word ?? "") + text;
    at += length;
  };
  const endWord = (): void => {
    if (word === undefined) return;
    if (redirect === "") current.words.push(word);
    else if (/^>+\|?$/.test(redirect)) current.writes.push(word);
    [word, redirect] = [undefined, ""];
  };
  const endCommand = (): void => {
    endWord();
    for (const command of unwrapped(current, depth)) commands.push(command);
    current = { words: [], front: [], writes: [] };
  };

  while (at < line.length && !(line[at] === until && groups === 0 && !quoted)) {
    const character = line[at] as string;
    if (character === "\\") add(line[at + 1] === "\n" ? "" : (line[at + 1] ?? ""), 2);
    else if (character === '"') {
      quoted = !quoted;
      add("", 1);
    } else if ((character === "`" || line.startsWith("$(", at)) && depth < DEEPEST) {
      const inner = character === "`" ? scan(line, at + 1, "`", depth + 1) : scan(line, at + 2, ")", depth + 1);
      for (const command of inner.commands) commands.push(command);
      add("$", inner.end + 1 - at);
    } else if (quoted || character === "$" || character === "`") add(character);
    else if (character === "'") add(line.slice(at + 1, endAt(line, "'", at + 1)), endAt(line, "'", at + 1) + 1 - at);
    else if (character === "#" && word === undefined) at = endAt(line, "\n", at);
    else if (character === "<" || character === ">") {
      // In `2>file`, the digit is a file descriptor, not an argument.
      if (/^\d$/.test(word ?? "")) word = undefined;
      endWord();
      const heredoc = take(HEREDOC)?.[2];
      if (heredoc) heredocs.push(heredoc);
      else redirect = take(REDIRECT)?.[0] ?? "";
    } else if (/[\n;&|()]/.test(character)) {
      endCommand();
      groups = Math.max(0, groups + Number(character === "(") - Number(character === ")"));
      at += 1;
      if (character === "\n") for (const marker of heredocs.splice(0)) at = pastHeredoc(line, marker, at);
    } else if (/\s/.test(character)) {
      if (word) endWord();
      else word = undefined;
      at += 1;
    } else add(take(PLAIN)?.[0] ?? "", 0);
  }
  endCommand();
  return { commands, end: at };
}

function unwrapped({ words, front: outer, writes }: Command, depth: number): Command[] {
  let at = 0;
  for (let valued: string | undefined; at < words.length; at++) {
    const word = words[at] as string;
    if (word === "-v" && words[at - 1] === "command") return [];
    if (WRAPPERS.has(word)) valued = WRAPPERS.get(word);
    else if (valued !== undefined && /^[-\d]/.test(word))
      at += Number(word.length === 2 && valued.includes(word.charAt(1)) && word[0] === "-");
    else if (!VARIABLE.test(word)) break;
  }
  const front = [...outer, ...words.slice(0, at).filter((word) => WRAPPERS.has(word) || VARIABLE.test(word))].slice(
    0,
    MOST_IN_FRONT,
  );
  const [path = "", ...given] = words.slice(at);
  const program = path.replace(/^.*[\\/]|\.exe$/gs, "");
  const flag = SHELL.test(program) ? given.findIndex((one) => /^-[a-z]*c$/.test(one)) : -1;
  const script = program === "eval" ? given.join(" ") : flag >= 0 ? given[flag + 1] : undefined;
  // In `bash script.sh`, treat the script as the program.
  if (SHELL.test(program) && /^[^-]/.test(given[0] ?? "") && depth < DEEPEST)
    return unwrapped({ words: given, front, writes }, depth + 1);
  const own = program === "" && writes.length + front.length === 0 ? [] : [{ words: [program, ...given], front, writes }];
  const inner = script ? commandsIn(script, depth + 1) : [];
  return [...inner.map((one) => ({ ...one, front: [...front, ...one.front] })), ...own];
}

function pastHeredoc(line: string, marker: string, from: number): number {
  let at = from;
  while (at < line.length) {
    const end = endAt(line, "\n", at);
    const isLast = line.slice(at, end).trim() === marker;
    at = end + 1;
    if (isLast) break;
  }
  return at;
}

function endAt(line: string, character: string, from: number): number {
  const found = line.indexOf(character, from);
  return found < 0 ? line.length : found;
}
