import { scope, shared, useShared } from "./state.js";

/** `#/records/rec_1?q=tests` is the page `records`, with an id and a query. */
export interface Route {
  page: string;
  id: string;
  query: Record<string, string>;
}

const hash = shared(location.hash);
addEventListener("hashchange", () => hash.set(location.hash));
// Go back to the first page of a list when the project changes, since the new list may be shorter.
scope.listeners.add(() => {
  const { page, id, query } = routeOf(hash.get());
  if (query.offset) replace(link(page, id, { ...query, offset: "" }));
});

export function useRoute(): Route {
  return routeOf(useShared(hash));
}

export function routeOf(address: string): Route {
  const [path = "", query] = address.slice(2).split("?");
  const [page = "", id = ""] = path.split("/");
  return { page, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(page: string, id: string | number = "", query: Record<string, string | number> = {}): string {
  const given = new URLSearchParams(
    Object.entries(query).flatMap(([key, value]) => (value === "" ? [] : [[key, String(value)]])),
  );
  return `#/${page}${id ? `/${id}` : ""}${given.size > 0 ? `?${given}` : ""}`;
}

export function offsetIn({ offset = "" }: Route["query"]): number {
  return /^\d{1,9}$/.test(offset) ? Number(offset) : 0;
}

/** Navigates without adding a history entry. */
export function replace(to: string): void {
  history.replaceState(history.state, "", to);
  hash.set(to);
}

/** State that lives in the URL's query, so that it survives a reload and Back. */
export function useParameter(key: string, fallback = ""): [value: string, set: (value: string | number) => void] {
  const { page, id, query } = useRoute();
  return [query[key] ?? fallback, (value) => replace(link(page, id, { ...query, [key]: value === fallback ? "" : value }))];
}
