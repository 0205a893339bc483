import type { VNode } from "preact";
import { plural } from "../../src/core/text.js";
import { number } from "../format.js";
import { link } from "../route.js";
import type { Summary } from "../summary.js";
import { Icon } from "./icon.js";

/** Each project or other scope, whatever its age, as a link to its page. */
export function ScopeRows({ scopes }: Pick<Summary, "scopes">): VNode {
  return (
    <>
      {scopes.map(({ scope, scope_type, label, records, sessions, unread_sessions }) => (
        <a class="row spread" key={scope} href={link("project", "", { scope })}>
          <span>
            <b>{scope_type === "project" ? label : `${label} (${scope_type})`}</b>
            <small>
              {plural(records, "record")} from {plural(sessions, "session")}
              {unread_sessions > 0 && `, ${number(unread_sessions)} unread`}
            </small>
          </span>
          <Icon name="next" />
        </a>
      ))}
      {scopes.length === 0 && <p class="inset muted">A project appears once a session in it has been captured.</p>}
    </>
  );
}
