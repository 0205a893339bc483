import { scopeList } from "../../operations/capture/scopes.js";
import { submissionDismiss, traceRetry, traceSubmissions } from "../../operations/traces/submissions.js";
import { traceImport } from "../../operations/traces/trace-import.js";
import { bind, type Commands } from "../bind.js";
import { importView, scopesView, submissionsView } from "../views/traces.js";

const importing = { view: importView, exitCode: ({ error }: { error: boolean }): number => Number(error) };

export const commands: Commands = {
  trace(command) {
    bind(command.command("import"), "<path>", traceImport, importing);
    bind(command.command("submissions"), "", traceSubmissions, { view: submissionsView });
    bind(command.command("retry"), "<path>", traceRetry, importing);
    bind(command.command("dismiss"), "<name>", submissionDismiss, {
      view: ({ status, retry_command }) => `It is listed as ${status}. To extract it again: ${retry_command}`,
    });
  },
  scope: (command) => bind(command.command("list"), "", scopeList, { view: scopesView }),
};
