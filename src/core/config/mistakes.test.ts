import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder, writeFile } from "../../../test/support/scratch.js";
import { mistakesIn } from "./mistakes.js";

const mistakes = (toml) => mistakesIn(writeFile(join(scratchFolder(), "config.toml"), toml));

it.each([
  ["[brief]\nmax_char = 900", "[brief] max_char ", "[brief] max_chars"],
  ["[Sever]\nport = 1", "[Sever] port", "[server] port"],
  ["[roles.agent]\napi-base = 'x'", "api-base", "[roles.agent] api_base"],
  ["allowed_hosts = []", "allowed_hosts", "[server] allowed_hosts"],
  ["[kitchen]\nkettle = true", "[kitchen] kettle", "Remove it"],
  ["[review]\napproval_only = ['billing', 'all', 'user:me']", '"billing"', '"domain:billing"'],
  ["[review]\napproval_only = ['Projct:shop']", '"Projct:shop"', '"project:shop"'],
  ["[review]\ntrusted = ['bot in billing']", "trusted", '"bot in domain:billing"'],
])("names what does nothing in %j, with its likely spelling", (toml, named, likely) => {
  expect(mistakes(toml)).toEqual([{ message: expect.stringContaining(named), remedy: expect.stringContaining(likely) }]);
});

it("leaves alone the names that a user chooses, and Python Lerim's keys", () => {
  const own = "[projects]\nshop = '/srv/shop'\n[capture.excluded_repositories]\nold = ['a']\n[roles]\n";
  expect(mistakes(`${own}[server]\ningest_window_days = 7\n[cloud]\nendpoint = 'x'`)).toEqual([]);
});
