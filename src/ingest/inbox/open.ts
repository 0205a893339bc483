import type { Store } from "../../store/store.js";
import { folderInbox } from "./folder.js";
import type { Inbox } from "./inbox.js";
import { tableInbox } from "./table.js";

export function inboxOf(store: Store, dataDir: string): Inbox {
  return store.traits.isLocal ? folderInbox(dataDir) : tableInbox(store);
}
