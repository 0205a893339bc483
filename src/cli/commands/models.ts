import { type ExtractorChoice, modelsUse } from "../../operations/setup/extraction-model.js";
import { modelsPull } from "../../operations/setup/models.js";
import { bind, type Commands } from "../bind.js";

export const commands: Commands = {
  models(command) {
    bind(command.command("pull"), "", modelsPull, {
      view: ({ model, folder }) => `${model} is ready in ${folder}. To embed what is stored now: lerim index`,
    });
    bind(command.command("use"), "<provider> [model]", modelsUse, { view: extractorView });
  },
};

function extractorView({ name, remote, payer }: ExtractorChoice): string {
  if (name === "local") return "The local extractor reads new sessions. Nothing is sent to a model for that.";
  const seen = remote
    ? "sessions of the projects that you add with `lerim project add`, and imported traces"
    : "all new sessions";
  return `${name} reads ${seen}.\n${payer}\nTo see what reading the older ones would take: lerim ingest --upgrade --dry-run`;
}
