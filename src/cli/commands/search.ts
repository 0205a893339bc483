import { search } from "../../operations/recall/search.js";
import { bind, type Commands } from "../bind.js";
import { searchView } from "../views/records.js";

export const commands: Commands = {
  // A query may begin with a dash, as `-x` does.
  search: (command) => bind(command.allowUnknownOption(queryIsDashed()), "<query...>", search, { view: searchView }),
};

function queryIsDashed(): boolean {
  return /^-[^-]/.test(process.argv[process.argv.indexOf("search") + 1] ?? "");
}
