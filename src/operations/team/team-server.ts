import { LerimError } from "../../core/errors.js";
import { allows } from "../../core/grant.js";
import type { Scope } from "../../core/scope.js";
import { finishForgetting } from "../../forget/forget.js";
import { selectExactly } from "../../recall/selection.js";
import { OWNER, type Pulled, type Pushed, pullRequest, pushRequest } from "../../team/format.js";
import { servePull } from "../../team/serve-pull.js";
import { servePush } from "../../team/serve-push.js";
import type { Context } from "../framework/contract.js";
import { operation, placeOf } from "../framework/operation.js";

export const teamPull = operation({
  summary: "Give a laptop the next page of a scope's changed records and of what was forgotten there.",
  access: "read",
  scopeSafe: true,
  input: pullRequest,
  async run({ scope, cursor }, context): Promise<Pulled> {
    const { scope_id } = await oneScope(scope, context);
    return {
      ...(await servePull(await context.store(), scope_id, cursor)),
      writable: !context.grant || allows(context.grant.access, "write"),
    };
  },
});

export const teamPush = operation({
  summary: "Take a laptop's changes to one scope: records, what it has forgotten, and any conversation.",
  access: "write",
  scopeSafe: true,
  spansCustomers: true,
  input: pushRequest,
  async run(push, context): Promise<Pushed> {
    const [store, scope] = [await context.store(), await oneScope(push.scope, context)];
    const pushed = await servePush(store, scope, push, context.grant?.name ?? OWNER, context.config);
    if (push.notices.length > 0) await finishForgetting(store, context.config);
    return pushed;
  },
});

async function oneScope(scope: string, context: Context): Promise<Scope> {
  const { focus } = scope.includes(":") ? await selectExactly(await placeOf(context), { scope }) : { focus: undefined };
  if (focus) return focus;
  throw new LerimError("usage", "Name one scope as TYPE:NAME, such as project:github.com/acme/shop.");
}
