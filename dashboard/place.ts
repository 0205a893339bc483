// Keeps the place on a page for each entry of the browser's history. The browser cannot, as a page's data arrives after it has tried.

interface Place {
  top: number;
  /** The scroll of each of `PANES`. */
  panes: number[];
  /** Which of the page's `details` were open. */
  opened: number[];
  /** The first turn on screen, and its distance from the top. A transcript's height is an estimate, so `top` would miss it. */
  anchor?: [turn: number, top: number];
}

interface Entry {
  id: string;
  /** The address of the entry before it. */
  from: string;
}

const PANES = ["main .rows", "main .detail", "main .pinned"];
/** A place counts as restored once it has held, with nothing loading, for so many frames. */
const SETTLED_FRAMES = 20;

let entry: Entry;
let restoring: Place | undefined;

export function keepPlaces(): void {
  history.scrollRestoration = "manual";
  enter("");
  // Capturing puts this before the router's listener, so the page is drawn knowing whether its place is being restored.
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
    // A list stays where it was while the record beside it changes, so no scroll would save it.
    requestAnimationFrame(save);
  }
}

function save(): void {
  // Between a step in history and its event, the page on screen is still that of the entry before.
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
