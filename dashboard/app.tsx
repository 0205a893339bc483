import type { FunctionComponent, VNode } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { type Loading, type Result, signOut, useOperation, useScope } from "./api.js";
import { number } from "./format.js";
import { Agents } from "./pages/agents.js";
import { Clinic } from "./pages/clinic.js";
import { Instructions } from "./pages/instructions.js";
import { Overview } from "./pages/overview.js";
import { Project } from "./pages/project.js";
import { Records } from "./pages/records.js";
import { Review } from "./pages/review.js";
import { Served } from "./pages/served.js";
import { Sessions } from "./pages/sessions.js";
import { Settings } from "./pages/settings.js";
import { SignIn } from "./pages/sign-in.js";
import { AccessContext, accessOf, mayOpen } from "./parts/access.js";
import { Consent } from "./parts/correct.js";
import { Empty, Failed } from "./parts/frame.js";
import { Icon, type IconName } from "./parts/icon.js";
import { Toast } from "./parts/toast.js";
import { link, useRoute } from "./route.js";
import { scope, session, useShared } from "./state.js";
import { useSummary, watchSummary } from "./summary.js";

const PAGES: [
  path: string,
  title: string,
  icon: IconName,
  page: FunctionComponent<{ summary: Loading<Result<"overview">> }>,
  group?: string,
][] = [
  ["", "Overview", "overview", Overview],
  ["project", "Projects", "folder", Project],
  ["records", "Records", "records", Records],
  ["review", "Review", "check", Review],
  ["sessions", "Sessions", "sessions", Sessions],
  ["served", "Agent's view", "eye", Served],
  ["clinic", "Clinic", "pulse", Clinic, "Improve"],
  ["instructions", "Instructions", "file", Instructions],
  ["agents", "Agents", "terminal", Agents, "Set-up"],
  ["settings", "Settings", "sliders", Settings],
];

export function App(): VNode {
  return useShared(session) ? <Shell /> : <SignIn />;
}

function Shell(): VNode {
  const { page } = useRoute();
  const within = useScope();
  const summary = useSummary();
  useEffect(watchSummary, []);
  const whoami = useOperation("whoami", {});
  const caller = whoami.data;
  const access = accessOf(caller);
  const pages = PAGES.filter(([path]) => mayOpen(access, path));
  const [crash, recover] = useErrorBoundary();
  const [, title = "Not found", , Page] = pages.find(([path]) => path === page) ?? [];
  const { suggestions = 0, conflicts = 0, disputed = 0, stale = 0, proposals = 0, failures = 0 } = summary.data?.attention ?? {};
  const waiting: Record<string, number> = {
    review: suggestions + conflicts + disputed + stale,
    instructions: proposals,
    agents: failures,
  };
  useEffect(() => {
    document.title = `${title} · Lerim`;
    document.querySelector("nav [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
    if (crash) recover();
  }, [title]);
  return (
    <div class="shell">
      <button type="button" class="skip button" onClick={() => document.querySelector("main")?.focus()}>
        Skip to content
      </button>
      <header class="sidebar">
        <a class="brand" href={link("")}>
          <img src="icon.svg" alt="" width="26" height="26" />
          Lerim
        </a>
        <ScopePicker />
        <nav aria-label="Pages">
          {pages.map(([path, name, icon, , group]) => (
            <>
              {group && <span class="group">{group}</span>}
              <a href={link(path)} aria-current={path === page ? "page" : undefined}>
                <Icon name={icon} />
                {name}
                {(waiting[path] ?? 0) > 0 && <span class="count">{number(waiting[path] ?? 0)}</span>}
              </a>
            </>
          ))}
          {caller && (
            <button type="button" class="button sign-out" title={`${caller.access} access`} onClick={signOut}>
              Sign out {caller.name}
            </button>
          )}
        </nav>
        {summary.data?.paused && (
          <a class="paused" href={access.isAdmin ? link("settings") : undefined}>
            Lerim is paused
          </a>
        )}
      </header>
      <main tabIndex={-1} key={page + within.scope}>
        {crash ? (
          <Failed error="This page could not be drawn. If Lerim was upgraded, reload it." />
        ) : Page ? (
          <AccessContext.Provider value={access}>{(caller || whoami.error) && <Page summary={summary} />}</AccessContext.Provider>
        ) : (
          <Empty icon="search" title="There is no such page">
            Choose one from the menu.
          </Empty>
        )}
      </main>
      <Consent />
      <Toast />
    </div>
  );
}

function ScopePicker(): VNode {
  const scopes = useOperation("recordFilters", {}).data?.scopes;
  const chosen = useShared(scope);
  useEffect(() => {
    if (chosen && scopes?.every((one) => one.scope !== chosen)) scope.set("");
  }, [scopes, chosen]);
  const labelOf = ({ label, name, scope_type }: NonNullable<typeof scopes>[number]): string =>
    scope_type !== "project"
      ? `${label} (${scope_type})`
      : scopes?.some((other) => other.label === label && other.name !== name)
        ? name
        : label;
  return (
    <select aria-label="Project or scope" value={chosen} onChange={(event) => scope.set(event.currentTarget.value)}>
      <option value="">All projects</option>
      {scopes
        ?.toSorted((a, b) => a.label.localeCompare(b.label))
        .map((one) => (
          <option key={one.scope} value={one.scope}>
            {labelOf(one)}
          </option>
        ))}
    </select>
  );
}
