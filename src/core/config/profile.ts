/** What is worth keeping in one line of work. It steers extraction only: kinds and storage are the same for all. */
export interface Profile {
  id: string;
  display_name: string;
  description: string;
  focus_rules: string[];
  reject_as_noise: string[];
  evidence_rules: string[];
  scope_rules: string[];
  /** Actors, in lower case, whose words set no rule. */
  outsiders: string[];
  /** E-mail addresses, phone numbers and card numbers are masked along with secrets. */
  mask_personal?: boolean;
  /** Who a trace's own roles are, as `--role-map` says it. */
  roles?: Record<string, string>;
  /** The headings of a table's columns, as `--columns` says them. */
  columns?: Record<string, string>;
}

export const DEFAULT_PROFILE = "coding";
