import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Result } from "../api.js";

/** What the signed-in token is good for. The server decides; this only keeps away controls that it would refuse. */
export interface Access {
  writes: boolean;
  /** It has admin access to all scopes. */
  isAdmin: boolean;
}

/** They are about the server itself. */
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

/** Controls that change something. A token that only reads gets neither them nor their keys. */
export function ForWriters({ children }: { children: ComponentChildren }): ComponentChildren {
  return useAccess().writes && children;
}
