import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Result } from "../api.js";

/** What the signed-in token may do. The server enforces it; the dashboard uses it only to hide controls that would be refused. */
export interface Access {
  writes: boolean;
  /** It has admin access to all scopes. */
  isAdmin: boolean;
}

/** These pages show the server's own files and settings, so they need admin access to all scopes. */
const ADMIN_PAGES = ["instructions", "agents", "settings"];

export const AccessContext = createContext<Access>(accessOf(undefined));

export function accessOf(caller: Result<"whoami"> | undefined): Access {
  return {
    writes: caller?.access !== "read" && caller?.access !== "submit",
    isAdmin: !caller || (caller.access === "admin" && !caller.scopes),
  };
}

export function mayOpen({ isAdmin }: Access, page: string): boolean {
  return isAdmin || !ADMIN_PAGES.includes(page);
}

export function useAccess(): Access {
  return useContext(AccessContext);
}

/** Renders its children only for a token that may write, so a read-only one gets neither the buttons nor their hotkeys. */
export function ForWriters({ children }: { children: ComponentChildren }): ComponentChildren {
  return useAccess().writes && children;
}
