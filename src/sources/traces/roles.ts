import { BARE_USERS, CUSTOMERS } from "../../core/config/bundled-profiles.js";
import type { Profile } from "../../core/config/profile.js";
import { LerimError } from "../../core/errors.js";
import type { Speaker } from "../../core/session.js";

/** From a trace's own role name to a speaker, or to a role that Lerim knows, such as `customer`. */
export type RoleMap = ReadonlyMap<string, string>;

const wordSet = (list: string): Set<string> => new Set(list.split(/\s+/));

const STAFF = wordSet(`supervisor engineer lead operator reviewer manager admin administrator analyst researcher owner approver
  commander oncall on_call responder sre dba officer counsel lawyer auditor director maintainer staff specialist expert
  scientist investigator editor moderator teammate employee stakeholder person`);
const ASSISTANTS = wordSet(`assistant agent ai bot chatbot model llm gpt chatgpt claude gemini bard copilot cursor codex grok
  support rep representative`);
const TOOLS =
  wordSet(`tool function observation ipython environment action tool_call tool_use tool_result tool_output tool_response
  function_call function_result function_response function_call_output`);
const SYSTEM = wordSet("system developer system_prompt");
const SPEECH_SUFFIX = /_(?:message|msg|note|reply|response|input|comment|turn|prompt|feedback|text|said|decision|on_duty|\d+)$/;

/** A role's name whatever its case and separators: `Team Lead`, `teamLead` and `TEAM-LEAD` are all `team_lead`. */
export function roleName(role: string): string {
  const whole = role.trim().slice(0, 80).normalize("NFKC");
  if (ASSISTANTS.has(whole.toLowerCase())) return whole.toLowerCase();
  const parts = whole
    .replace(/([A-Za-z])([A-Z][a-z])/g, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return parts?.join("_") ?? "";
}

/** The speaker for a role name that is listed exactly. */
export function exactSpeaker(name: string): Speaker | undefined {
  if (BARE_USERS.includes(name) || CUSTOMERS.includes(name) || STAFF.has(name)) return "user";
  if (TOOLS.has(name)) return "tool";
  if (SYSTEM.has(name)) return "system";
  return ASSISTANTS.has(name) ? "assistant" : undefined;
}

/** Who speaks in a role. Of a compound name the last word decides, as in `billing_agent` or `senior_engineer`. */
export function speakerOf(name: string): Speaker | undefined {
  const parts = name.split("_");
  if (parts[0] === "human" || name === "live_agent") return "user";
  if (parts[0] === "ai" || parts[0] === "llm") return "assistant";
  if (`_${name}`.includes("_on_call") && !/agent|bot/.test(name)) return "user";
  const named = name.replace(SPEECH_SUFFIX, "");
  // In `customer_lookup` or `manager_notified` the person is not speaking, so only a tool, agent or system word counts here.
  const program = parts.map(exactSpeaker).findLast((speaker) => speaker && speaker !== "user");
  return exactSpeaker(named) ?? exactSpeaker(named.split("_").at(-1) ?? "") ?? program;
}

/** Whether text starts with the label of a known role, as a chat does. */
export function opensWithSpeaker(text: string): boolean {
  const label = /^[#*_ ]{0,6}([\p{L} ]{1,30})[:*\n]/u.exec(text)?.[1];
  return label !== undefined && speakerOf(roleName(label)) !== undefined;
}

/**
 * Reduces a compound name such as `premium_customer` to `customer` or `user`, so that a profile's `outsiders` list matches it.
 */
export function outsiderRole(name: string): "customer" | "user" | undefined {
  if (CUSTOMERS.includes(name) || BARE_USERS.includes(name)) return undefined;
  const words = name.replace(SPEECH_SUFFIX, "").split("_");
  const word = words.findLast(exactSpeaker) ?? "";
  if (CUSTOMERS.includes(words.join("_")) || CUSTOMERS.includes(word)) return "customer";
  return BARE_USERS.includes(word) ? "user" : undefined;
}

/** The profile's role mappings, overridden by those in `typed`. The profile's outsiders always map to a person. */
export function roleMapOf({ outsiders, roles = {} }: Pick<Profile, "outsiders" | "roles">, typed = ""): RoleMap {
  const people = outsiders
    .map(roleName)
    .filter((name) => speakerOf(name) !== "user")
    .map((name) => `${name}=user`);
  return parseRoleMap([...people, ...Object.entries(roles).map((pair) => pair.join("=")), typed].join());
}

/** Reads `name=role,name=role`. */
export function parseRoleMap(text: string): RoleMap {
  const pairs = text.split(",").filter((pair) => pair.trim());
  return new Map(
    pairs.map((pair) => {
      const [name = "", role = "", ...rest] = pair.split("=").map(roleName);
      if (name && rest.length === 0 && speakerOf(role)) return [name, role];
      throw new LerimError(
        "usage",
        `"${pair.trim()}" is not a role mapping. Write NAME=ROLE, where ROLE is user, customer, assistant, tool or system.`,
      );
    }),
  );
}
