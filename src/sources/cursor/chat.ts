/** A chat in one of Cursor's stores, without its messages. */
export interface Chat {
  id: string;
  store: "composer" | "tab" | "cli" | "transcript";
  path: string;
  /** Changes when the chat does, and not when another chat in the same database does. */
  stamp: string;
  modifiedAt: string;
  startedAt?: string | null;
  title?: string;
  branch?: string;
  folder?: string;
  /** The project folder's `workspaceStorage` name, slug or MD5. It cannot be reversed, only compared with known folders. */
  folderKey?: string;
  isSubagent?: boolean;
  parent?: string;
  children?: string[];
}
