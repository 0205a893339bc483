// Saves the scroll position and open sections for each history entry, and restores them after Back or a reload.
// The browser's own scroll restoration runs before the page's data has loaded, when there is nothing yet to scroll.

interface Place {
  top: number;
  /** The `scrollTop` of each of `PANES`. */
  panes: number[];
  /** Which of the page's `details` were open. */
  opened: number[];
  /** The first visible turn and its offset in the viewport. Turns that are off screen have estimated heights, so `top` is inexact. */
  anchor?: [turn: number, top: number];
}

interface Entry {
  id: string;
  /** The URL hash of the previous history entry. */
  from: string;
}

const PANES = ["main .rows", "main .detail", "main .pinned"];
/** The position is set again on each frame, as content loads, until this many frames pass with nothing loading. */
const SETTLED_FRAMES = 20;

let entry: Entry;
let restoring: Place | undefined;

export function keepPlaces(): void {
  history.scrollRestoration = "manual";
  enter("");
  // A capturing listener runs before the router's, so `isRestoring` is already right when the new page renders.
  addEventListener("hashchange", ({ oldURL }) => enter(new URL(oldURL).hash), { capture: true });
  for (const event of ["scroll", "toggle", "click"]) addEventListener(event, save, { capture: true, passive: true });
  for (const event of ["wheel", "touchstart", "pointerdown", "keydown"])
    addEventListener(event, () => (restoring = undefined), { capture: true, passive: true });
}

/** The turn that a reload or Back is about to bring on screen. */
export function turnToRestore(): number | undefined {
  return restoring?.anchor?.[0];
}

export function isRestoring(): boolean {
  return restoring !== undefined;
}

export function previousAddress(): string {
  return entry.from;
}

function enter(from: string): void {
  entry = history.state ?? { id: Math.random().toString(36).slice(2), from };
  history.replaceState(entry, "");
  restoring = JSON.parse(sessionStorage.getItem(`place ${entry.id}`) ?? "null") ?? undefined;
  if (restoring) restore(restoring, 0);
  else {
    if (from.split("?")[0] !== location.hash.split("?")[0]) scrollTo(0, 0);
    // Choosing another record makes a new entry without scrolling the list, so no scroll event would trigger a save.
    requestAnimationFrame(save);
  }
}

function save(): void {
  // After a navigation and before its `hashchange`, `history.state` is the new entry's while the old page is still shown.
  if (restoring || history.state?.id !== entry.id) return;
  const turn = all("[data-turn]").find((one) => one.getBoundingClientRect().bottom > 0);
  const place: Place = {
    top: scrollY,
    panes: PANES.map((pane) => all(pane)[0]?.scrollTop ?? 0),
    opened: all<HTMLDetailsElement>("main details").flatMap(({ open }, at) => (open ? at : [])),
    anchor: turn && [Number(turn.dataset.turn), turn.getBoundingClientRect().top],
  };
  sessionStorage.setItem(`place ${entry.id}`, JSON.stringify(place));
}

function restore(place: Place, frames: number): void {
  requestAnimationFrame(() => {
    if (restoring !== place) return;
    const details = all<HTMLDetailsElement>("main details");
    for (const at of place.opened) details[at]?.setAttribute("open", "");
    for (const [at, pane] of PANES.entries()) all(pane)[0]?.scrollTo(0, place.panes[at] ?? 0);
    const [turn] = place.anchor ? all(`[data-turn="${place.anchor[0]}"]`) : [];
    if (turn && place.anchor) scrollBy(0, turn.getBoundingClientRect().top - place.anchor[1]);
    else scrollTo(0, place.top);
    const isLoading = all("main > *").length === 0 || all("main .skeleton").length > 0;
    if (frames < SETTLED_FRAMES) restore(place, isLoading ? 0 : frames + 1);
    else restoring = undefined;
  });
}

function all<Found extends HTMLElement = HTMLElement>(selector: string): Found[] {
  return [...document.querySelectorAll<Found>(selector)];
}
