import { agentList, spendList } from "./capture/agents.js";
import { connectAgent, connectList, connectRemove } from "./capture/connections.js";
import { ingest } from "./capture/ingest.js";
import { pause, resume } from "./capture/pause.js";
import { profileList, profileRegister, profileShow, profileValidate } from "./capture/profiles.js";
import { projectMerge, projectMerges, projectUnmerge } from "./capture/project-merge.js";
import { projectAdd, projectExclude, projectList, projectRemove, projectRemoveByName } from "./capture/projects.js";
import { queue, retry, skip } from "./capture/queue.js";
import { scopeList } from "./capture/scopes.js";
import { sessionList, sessionShow, unscoped } from "./capture/sessions.js";
import { backup, restore } from "./data/backup.js";
import { erasureList, forget, memoryReset } from "./data/forget.js";
import { customerExport, exportData, importData } from "./data/transfer.js";
import { clinic, clinicPath, clinicRefresh, clinicStatus } from "./improve/clinic.js";
import {
  skillProposalApply,
  skillProposalList,
  skillProposalReject,
  skillProposalRevert,
  skillProposalShow,
  skillRefresh,
  skillTargetShow,
} from "./improve/instruction-proposals.js";
import { skillTargetAdd, skillTargetAutoApply, skillTargetList, skillTargetRemove } from "./improve/instruction-targets.js";
import { learn } from "./learn/by-model.js";
import { learnChanges } from "./learn/changes.js";
import { learnNext, learnSubmit } from "./learn/pages.js";
import { learnAgain, learnStatus, learnUndo } from "./learn/readings.js";
import { answer } from "./recall/answer.js";
import { recordFilters, recordStory, recordsBrowse, sessionStory, sessionsBrowse } from "./recall/browse.js";
import { brief, workingMemory } from "./recall/documents.js";
import { graph } from "./recall/graph.js";
import { index } from "./recall/indexing.js";
import { query } from "./recall/query.js";
import { search } from "./recall/search.js";
import { injectionList, openingBrief } from "./recall/served.js";
import { curate } from "./records/curate.js";
import { edit } from "./records/edit.js";
import { guard, unguard } from "./records/guards.js";
import { feedback, recordsList, why } from "./records/records.js";
import { remember } from "./records/remember.js";
import { review, reviewList } from "./records/review.js";
import { reviewTrust } from "./records/trust.js";
import { undo } from "./records/undo.js";
import { dashboard, down, logs, up } from "./server/server.js";
import { clientDoctor, clientList, connectClient, disconnectClient } from "./setup/clients.js";
import { doctor } from "./setup/doctor.js";
import { modelsUse } from "./setup/extraction-model.js";
import { here } from "./setup/here.js";
import { modelsPull } from "./setup/models.js";
import { overview } from "./setup/overview.js";
import { settingsChange, settingsShow } from "./setup/settings.js";
import { init, skillInstall, uninstall } from "./setup/setup.js";
import { status } from "./setup/status.js";
import { verify } from "./setup/verify.js";
import { login, logout, sync, teamStatus } from "./team/team.js";
import { teamPull, teamPush } from "./team/team-server.js";
import { share, unshare } from "./team/team-shares.js";
import { tokenCreate, tokenList, tokenRevoke, whoami } from "./team/tokens.js";
import {
  submissionDismiss,
  submissionRetry,
  submissionShow,
  traceRetry,
  traceSubmissions,
  traceSubmit,
} from "./traces/submissions.js";
import { traceImport } from "./traces/trace-import.js";

/** Everything that a user can do, by the name it has in the library. */
export const OPERATIONS = {
  agentList,
  answer,
  backup,
  brief: brief.show,
  briefPath: brief.path,
  briefRefresh: brief.refresh,
  briefStatus: brief.status,
  clientDoctor,
  clientList,
  clinic,
  clinicPath,
  clinicRefresh,
  clinicStatus,
  connectAgent,
  connectClient,
  connectList,
  connectRemove,
  curate,
  dashboard,
  disconnectClient,
  doctor,
  down,
  edit,
  exportData,
  customerExport,
  feedback,
  forget,
  erasureList,
  graph,
  here,
  guard,
  importData,
  index,
  ingest,
  init,
  injectionList,
  learn,
  learnAgain,
  learnChanges,
  learnNext,
  learnStatus,
  learnSubmit,
  learnUndo,
  login,
  logout,
  logs,
  memoryReset,
  modelsPull,
  modelsUse,
  openingBrief,
  overview,
  pause,
  profileList,
  profileRegister,
  profileShow,
  profileValidate,
  projectAdd,
  projectExclude,
  projectMerge,
  projectMerges,
  projectUnmerge,
  projectList,
  projectRemove,
  projectRemoveByName,
  query,
  queue,
  recordFilters,
  recordsBrowse,
  recordsList,
  recordStory,
  remember,
  restore,
  resume,
  retry,
  review,
  reviewList,
  reviewTrust,
  scopeList,
  search,
  sessionList,
  sessionsBrowse,
  sessionShow,
  sessionStory,
  settingsChange,
  settingsShow,
  share,
  skillInstall,
  skillProposalApply,
  skillProposalList,
  skillProposalReject,
  skillProposalRevert,
  skillProposalShow,
  skillRefresh,
  skillTargetAdd,
  skillTargetAutoApply,
  skillTargetList,
  skillTargetRemove,
  skillTargetShow,
  skip,
  spendList,
  status,
  submissionDismiss,
  submissionRetry,
  submissionShow,
  sync,
  teamPull,
  teamPush,
  teamStatus,
  tokenCreate,
  tokenList,
  tokenRevoke,
  traceImport,
  traceRetry,
  traceSubmissions,
  traceSubmit,
  undo,
  unguard,
  uninstall,
  unscoped,
  unshare,
  up,
  verify,
  whoami,
  why,
  workingMemory: workingMemory.show,
  workingMemoryPath: workingMemory.path,
  workingMemoryRefresh: workingMemory.refresh,
  workingMemoryStatus: workingMemory.status,
};
