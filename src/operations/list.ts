// Every operation that the library offers. Those without `host` access are also routes of the server.
export { agentList, spendList } from "./capture/agents.js";
export { connectAgent, connectList, connectRemove } from "./capture/connections.js";
export { ingest } from "./capture/ingest.js";
export { pause, resume } from "./capture/pause.js";
export { profileList, profileRegister, profileShow, profileValidate } from "./capture/profiles.js";
export { projectMerge, projectMerges, projectUnmerge } from "./capture/project-merge.js";
export { projectAdd, projectExclude, projectList, projectRemove, projectRemoveByName } from "./capture/projects.js";
export { queue, retry, skip } from "./capture/queue.js";
export { scopeList } from "./capture/scopes.js";
export { sessionList, sessionShow, unscoped } from "./capture/sessions.js";
export { backup, restore } from "./data/backup.js";
export { erasureList, forget, memoryReset } from "./data/forget.js";
export { customerExport, exportData, importData } from "./data/transfer.js";
export { clinic, clinicPath, clinicRefresh, clinicStatus } from "./improve/clinic.js";
export {
  skillProposalApply,
  skillProposalList,
  skillProposalReject,
  skillProposalRevert,
  skillProposalShow,
  skillRefresh,
  skillTargetShow,
} from "./improve/instruction-proposals.js";
export { skillTargetAdd, skillTargetAutoApply, skillTargetList, skillTargetRemove } from "./improve/instruction-targets.js";
export { learn } from "./learn/by-model.js";
export { learnChanges } from "./learn/changes.js";
export { learnNext, learnSubmit } from "./learn/pages.js";
export { learnAgain, learnStatus, learnUndo } from "./learn/readings.js";
export { answer } from "./recall/answer.js";
export { recordFilters, recordStory, recordsBrowse, sessionStory, sessionsBrowse } from "./recall/browse.js";
export {
  brief,
  briefPath,
  briefRefresh,
  briefStatus,
  workingMemory,
  workingMemoryPath,
  workingMemoryRefresh,
  workingMemoryStatus,
} from "./recall/documents.js";
export { graph } from "./recall/graph.js";
export { index } from "./recall/indexing.js";
export { query } from "./recall/query.js";
export { search } from "./recall/search.js";
export { injectionList, openingBrief } from "./recall/served.js";
export { curate } from "./records/curate.js";
export { edit } from "./records/edit.js";
export { guard, unguard } from "./records/guards.js";
export { feedback, recordsList, why } from "./records/records.js";
export { remember } from "./records/remember.js";
export { review, reviewList } from "./records/review.js";
export { reviewTrust } from "./records/trust.js";
export { undo } from "./records/undo.js";
export { dashboard, down, logs, up } from "./server/server.js";
export { clientDoctor, clientList, connectClient, disconnectClient } from "./setup/clients.js";
export { doctor } from "./setup/doctor.js";
export { modelsUse } from "./setup/extraction-model.js";
export { here } from "./setup/here.js";
export { modelsPull } from "./setup/models.js";
export { overview } from "./setup/overview.js";
export { settingsChange, settingsShow } from "./setup/settings.js";
export { init, skillInstall, uninstall } from "./setup/setup.js";
export { status } from "./setup/status.js";
export { verify } from "./setup/verify.js";
export { login, logout, sync, teamStatus } from "./team/team.js";
export { teamPull, teamPush } from "./team/team-server.js";
export { share, unshare } from "./team/team-shares.js";
export { tokenCreate, tokenList, tokenRevoke, whoami } from "./team/tokens.js";
export {
  submissionDismiss,
  submissionRetry,
  submissionShow,
  traceRetry,
  traceSubmissions,
  traceSubmit,
} from "./traces/submissions.js";
export { traceImport } from "./traces/trace-import.js";
