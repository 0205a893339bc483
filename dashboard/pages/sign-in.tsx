import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { post } from "../api.js";
import { session, signInError, useShared } from "../state.js";

export function SignIn(): VNode {
  const error = useShared(signInError);
  return (
    <main class="gate">
      <img src="icon.svg" alt="" width="48" height="48" />
      <h1>Sign in</h1>
      {error && (
        <p class="problem" role="alert">
          {error.replace(/ For a new one, run: .*/, "")}
        </p>
      )}
      <p>This memory is private. If it is on your own machine, run:</p>
      <code>lerim dashboard</code>
      <TokenForm />
    </main>
  );
}

/** The browser keeps a session in place of the token. */
function TokenForm(): VNode {
  const [token, setToken] = useState("");
  const [problem, setProblem] = useState("");
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    await post<{ session: string }>("sign-in", { token: token.trim() }).then(
      (reply) => session.set(reply.session),
      (error: Error) => setProblem(error.message),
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
        placeholder="Token"
        required
        value={token}
        onInput={(event) => setToken(event.currentTarget.value)}
      />
      <button type="submit" class="button primary">
        Sign in
      </button>
    </form>
  );
}
