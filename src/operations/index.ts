import { agentList, spendList } from "./agents.js";
import { answer } from "./answer.js";
import { backup, restore } from "./backup.js";
import { recordFilters, recordStory, recordsBrowse, sessionStory, sessionsBrowse } from "./browse.js";
import { clientDoctor, clientList, connectClient, disconnectClient } from "./clients.js";
import { clinic, clinicPath, clinicRefresh, clinicStatus } from "./clinic.js";
import { connectAgent, connectList, connectRemove } from "./connections.js";
import { curate } from "./curate.js";
import { doctor } from "./doctor.js";
import { brief, workingMemory } from "./documents.js";
import { modelsUse } from "./extraction-model.js";
import { forget, memoryReset } from "./forget.js";
import { graph } from "./graph.js";
import { index } from "./indexing.js";
import { ingest } from "./ingest.js";
import {
  skillProposalApply,
  skillProposalList,
  skillProposalReject,
  skillProposalShow,
  skillRefresh,
  skillTargetShow,
} from "./instruction-proposals.js";
import { skillTargetAdd, skillTargetAutoApply, skillTargetList, skillTargetRemove } from "./instruction-targets.js";
import { modelsPull } from "./models.js";
import { injectionList, overview } from "./overview.js";
import { pause, resume } from "./pause.js";
import { profileList, profileRegister, profileShow, profileValidate } from "./profiles.js";
import { projectAdd, projectExclude, projectList, projectRemove, projectRemoveByName } from "./projects.js";
import { query } from "./query.js";
import { queue, retry, skip } from "./queue.js";
import { feedback, recordsList, why } from "./records.js";
import { edit, remember } from "./remember.js";
import { review, reviewList, undo } from "./review.js";
import { scopeList } from "./scopes.js";
import { search } from "./search.js";
import { dashboard, down, logs, up } from "./server.js";
import { sessionList, sessionShow, unscoped } from "./sessions.js";
import { settingsChange, settingsShow } from "./settings.js";
import { init, skillInstall, uninstall } from "./setup.js";
import { status } from "./status.js";
import { submissionRetry, traceRetry, traceSubmissions, traceSubmit } from "./submissions.js";
import { login, logout, sync, teamStatus } from "./team.js";
import { teamPull, teamPush } from "./team-server.js";
import { share, unshare } from "./team-shares.js";
import { tokenCreate, tokenList, tokenRevoke, whoami } from "./tokens.js";
import { traceImport } from "./trace-import.js";
import { exportData, importData } from "./transfer.js";
import { verify } from "./verify.js";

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
  feedback,
  forget,
  graph,
  importData,
  index,
  ingest,
  init,
  injectionList,
  login,
  logout,
  logs,
  memoryReset,
  modelsPull,
  modelsUse,
  overview,
  pause,
  profileList,
  profileRegister,
  profileShow,
  profileValidate,
  projectAdd,
  projectExclude,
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
  submissionRetry,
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
