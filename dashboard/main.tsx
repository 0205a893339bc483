import { render } from "preact";
import { post } from "./api.js";
import { App } from "./app.js";
import { keepPlaces } from "./place.js";
import { link, replace } from "./route.js";
import { reload, session, signInError, theme } from "./state.js";

async function takePass(): Promise<void> {
  const pass = /^#pass=(.+)/.exec(location.hash)?.[1];
  if (!pass) return;
  replace(link(""));
  await post<{ session: string }>("sign-in", { pass }).then(
    (reply) => session.set(reply.session),
    (error: Error) => signInError.set(error.message),
  );
}

function applyTheme(): void {
  document.documentElement.dataset.theme = theme.get();
}

applyTheme();
theme.listeners.add(applyTheme);
addEventListener("hashchange", takePass);
document.addEventListener("visibilitychange", () => document.hidden || reload());
await takePass();
keepPlaces();
render(<App />, document.body);
