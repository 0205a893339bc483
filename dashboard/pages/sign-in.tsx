import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { post } from "../api.js";
import { session, shared, useShared } from "../state.js";

export const signInError = shared("");

export function SignIn(): VNode {
  const error = useShared(signInError);
  return (
    <main class="gate">
      <img src="icon.svg" alt="" width="48" height="48" />
      <h1>Sign in from your terminal</h1>
      <p>{error ? error.replace(/ lerim dashboard$/, "") : "This memory is private. To open it in this browser, run:"}</p>
      <code>lerim dashboard</code>
      <TokenForm />
    </main>
  );
}

/** The browser sends the token itself, so any of a team's servers takes it, and none does once it is revoked. */
function TokenForm(): VNode {
  const [token, setToken] = useState("");
  const [problem, setProblem] = useState("");
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    await post("operations/whoami", {}, undefined, token.trim()).then(
      () => session.set(token.trim()),
      (error: Error) => setProblem(error.cause === 401 ? "That token is wrong or was revoked." : error.message),
    );
  };
  return (
    <form class="stack" onSubmit={submit}>
      <p class={problem && "problem"} role="status">
        {problem || "On a team's server, paste the token that you were given."}
      </p>
      <input
        type="password"
        aria-label="Token"
        required
        pattern="\s*[\w\-]+\s*"
        value={token}
        onInput={(event) => setToken(event.currentTarget.value)}
      />
      <button type="submit" class="button primary">
        Sign in
      </button>
    </form>
  );
}
