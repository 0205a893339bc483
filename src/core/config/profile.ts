/** What is worth remembering in one kind of work, such as coding or support. Record kinds and storage are the same for all. */
export interface Profile {
  id: string;
  display_name: string;
  description: string;
  focus_rules: string[];
  reject_as_noise: string[];
  evidence_rules: string[];
  scope_rules: string[];
  /** Role names, in lower case, of speakers who cannot set a rule, such as `customer`. */
  outsiders: string[];
  /** E-mail addresses, phone numbers and card numbers are masked along with secrets. */
  mask_personal?: boolean;
  /** Maps a trace's role names to Lerim's, as `--role-map` does. */
  roles?: Record<string, string>;
  /** Maps Lerim's fields to the column headings of a tabular trace, as `--columns` does. */
  columns?: Record<string, string>;
}

export const DEFAULT_PROFILE = "coding";
