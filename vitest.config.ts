import { defineConfig } from "vitest/config";

// The limits only stop a hung run: many tests start real processes, on machines that may be busy.
const patience = { testTimeout: 180_000, hookTimeout: 180_000 };
// Files share a worker's modules, and commands share a resident process: see "Keeping the tests quick" in CONTRIBUTING.md.
const shared = {
  isolate: false,
  unstubEnvs: true,
  provide: { residentProgram: true },
  // By default Vitest leaves one core idle. Projects that differ in this must run in different groups.
  maxWorkers: "100%",
  sequence: { groupOrder: 1 },
  ...patience,
};
/** Suites that kill, race or fuzz, read long histories, or start a server or several processes in most tests. */
const SLOW = [
  "faults/*",
  "capture/{growing,long-history}",
  "interfaces/{client,server,sign-in,start,support-docs}",
  "learning/model",
  "recall/{hooks,tool-hooks}",
  "scopes/team",
  "tokens/*",
  "traces/{opentelemetry,trace-docs,trace-submissions}",
].map((name) => `test/${name}.test.ts`);
const REAL_CLIENTS = "test/external/real-clients*.test.ts";
const ON_BOTH_ENGINES = [
  "capture/capture",
  "compatibility/odd-values",
  "external/dashboard-places",
  "interfaces/sign-in",
  "learning/corrections",
  "learning/improve",
  "learning/learn",
  "learning/policy-dates",
  "learning/staleness",
  "privacy/credentials",
  "privacy/forget",
  "recall/handoff",
  "recall/injections",
  "recall/prompt-hook",
  "recall/recall",
  "recall/search",
  "recall/tool-hooks",
  "scopes/customers",
  "scopes/project-merge",
  "scopes/projects",
  "scopes/team",
  "traces/opentelemetry",
  "traces/trace-submissions",
].join();

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "standalone",
          include: ["{src,test}/**/*.test.ts"],
          exclude: ["test/{external,fleet}/**", ...SLOW],
          ...shared,
        },
      },
      { test: { name: "slow", include: SLOW, ...shared } },
      // These need something beyond Node: a model, a browser, or the shared corpus.
      { test: { name: "external", include: ["test/external/**/*.test.ts"], exclude: [REAL_CLIENTS], ...patience } },
      // The contract of the store's engines again, on a PostgreSQL server that it starts, and what needs such a server.
      {
        test: {
          name: "postgres",
          include: [
            "{src/store/**,src/learn/reading/**,test/fleet,test/tokens}/*.test.ts",
            `test/{${ON_BOTH_ENGINES}}.test.ts`,
            "test/external/dashboard-corrections.test.ts",
          ],
          globalSetup: "test/support/postgres-setup.ts",
          ...patience,
        },
      },
      // This runs only under .ci/with-clients.
      { test: { name: "clients", include: [REAL_CLIENTS], ...patience } },
    ],
  },
});
