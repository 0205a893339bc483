import { tokenCreate, tokenList, tokenRevoke } from "../../operations/team/tokens.js";
import { bind, type Commands } from "../bind.js";
import { cell, day, lines, table } from "../style.js";

export const commands: Commands = {
  token(command) {
    bind(command.command("create"), "<name>", tokenCreate, {
      names: { scopes: ["scope", "in"] },
      view: ({ name, access, scopes, token }) =>
        lines(`${name} has ${access} access to ${covered(scopes)}. Copy the token now: it is not shown again.`, "", token),
    });
    bind(command.command("list"), "", tokenList, {
      view: ({ rows }) =>
        rows.length === 0
          ? "No tokens yet. Make one with: lerim token create NAME --scope TYPE:NAME"
          : table(
              ["Token", "Access", "Made", "Scopes"],
              rows.map(({ name, access, created_at, scopes }) => [name, access, day(created_at), covered(scopes)]),
            ),
    });
    bind(command.command("revoke"), "<name>", tokenRevoke, { view: ({ name }) => `Revoked ${name}.` });
  },
};

function covered(scopes: string[] | null): string {
  return scopes?.map((scope) => cell(scope, 200)).join(", ") ?? "all scopes";
}
