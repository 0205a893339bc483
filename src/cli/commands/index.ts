import type { Commands } from "../bind.js";

type Load = () => Promise<Commands>;

const capture: Load = async () => (await import("./capture.js")).commands;
const connect: Load = async () => (await import("./connect.js")).commands;
const curation: Load = async () => (await import("./curation.js")).commands;
const data: Load = async () => (await import("./data.js")).commands;
const documents: Load = async () => (await import("./documents.js")).commands;
const improve: Load = async () => (await import("./improve.js")).commands;
const learn: Load = async () => (await import("./learn.js")).commands;
const mcp: Load = async () => (await import("./mcp.js")).commands;
const models: Load = async () => (await import("./models.js")).commands;
const profiles: Load = async () => (await import("./profiles.js")).commands;
const projects: Load = async () => (await import("./projects.js")).commands;
const recall: Load = async () => (await import("./recall.js")).commands;
const search: Load = async () => (await import("./search.js")).commands;
const server: Load = async () => (await import("./server.js")).commands;
const tokens: Load = async () => (await import("./tokens.js")).commands;
const team: Load = async () => (await import("./team.js")).commands;
const traces: Load = async () => (await import("./traces.js")).commands;
const worker: Load = async () => (await import("./worker.js")).commands;
const setup: Load = async () => (await import("./setup.js")).commands;

/** The commands that `lerim --help` shows, in the order in which a person meets them. */
export const EVERYDAY = ["init", "status", "learn", "search", "why", "review", "remember", "forget", "dashboard", "doctor"];

/** The commands, as help groups them. Only the one that is run gets loaded. */
export const COMMANDS: Record<string, Record<string, [summary: string, load: Load]>> = {
  "Set up": {
    init: ["Find your agents, learn from their history and connect them", setup],
    connect: ["Connect agents, or list those that are", connect],
    project: ["Name, list and exclude projects", projects],
    profile: ["List, check and register profiles", profiles],
    models: ["Download the embedding model, or choose a model to extract", models],
    doctor: ["Check everything, and give the remedies", setup],
    verify: ["Prove the connections, level by level", setup],
    uninstall: ["Take Lerim out of every agent, and keep the data", setup],
    mcp: ["Serve the MCP tools on stdin and stdout", mcp],
    hook: ["Answer an agent's hook on stdin and stdout", setup],
  },
  Capture: {
    ingest: ["Read new sessions and learn from them", capture],
    learn: ["Have a reader go through a project's history", learn],
    trace: ["Import any agent's trace, and retry submitted ones", traces],
    index: ["Finish or redo the search indexes", recall],
    status: ["Show what is connected, captured and learnt", capture],
    pause: ["Stop capture and injection", setup],
    resume: ["Start them again", setup],
    queue: ["List waiting and failed sessions", capture],
    retry: ["Queue failed sessions again", capture],
    skip: ["Give up on failed sessions", capture],
    unscoped: ["List sessions that ran in no project", capture],
  },
  Recall: {
    search: ["Search records and conversations", search],
    answer: ["Answer a question, with citations", recall],
    why: ["Show who said a record, and when", recall],
    "context-brief": ["Show what an agent is told about a project", documents],
    "working-memory": ["Show where recent work stopped", documents],
    context: ["List records", recall],
    session: ["List and read captured sessions", recall],
    scope: ["List the scopes that hold memory", traces],
    query: ["List or count records, versions or sessions, as JSON", recall],
    feedback: ["Say that a record was right or wrong", recall],
  },
  Correct: {
    review: ["Go through suggestions, conflicts and stale records", curation],
    remember: ["Add a record", curation],
    edit: ["Correct, move or archive a record", curation],
    guard: ["Have commands and edits that break a rule refused", curation],
    unguard: ["Lift a guard", curation],
    undo: ["Take back a change to a record", curation],
    curate: ["Merge repeats and supersede what was reversed", curation],
  },
  Improve: {
    clinic: ["Find what you had to repeat, and what keeps failing", improve],
    skill: ["Propose changes to instruction files; install Lerim's skill", improve],
  },
  Server: {
    dashboard: ["Open the dashboard in your browser", server],
    serve: ["Serve the HTTP API, MCP and the dashboard", server],
    worker: ["Do the jobs of a shared PostgreSQL database", worker],
    up: ["Start the server in the background", server],
    down: ["Stop the server", server],
    logs: ["Show the server's log", server],
    token: ["Make, list and revoke tokens for people and agents", tokens],
  },
  Team: {
    login: ["Join a team's server", team],
    share: ["Share a project's records with the team", team],
    unshare: ["Stop sharing it", team],
    sync: ["Exchange changes with the team now", team],
    team: ["Show what is shared, and what waits", team],
    logout: ["Leave the team", team],
  },
  "Your data": {
    export: ["Write out everything, as JSONL or Markdown", data],
    import: ["Read an export, or switch from Python Lerim", data],
    backup: ["Copy the store while others write", data],
    restore: ["Put a backup in the store's place", data],
    forget: ["Remove a record, a session, a customer or a scope for good", data],
    erasures: ["List what has been forgotten, and who asked", data],
    memory: ["Remove all that was learnt, and keep the setup", data],
  },
};
