import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { quietMachine, serve } from "../support/served.js";

type Server = Awaited<ReturnType<typeof serve>>;

const holding = (session: string) => ({ authorization: `Bearer ${session}` });
const whoami = (server: Server, session: string) => server.call("/api/operations/whoami", {}, holding(session));
const signIn = async (server: Server, given: object) => (await server.call("/api/sign-in", given)).body.session;

it("knows a used link and an ended session on a server that starts later", async () => {
  const lerim = quietMachine();
  const first = await serve(lerim);
  const [pass, other] = [first.link(), first.link()].map((link) => link.split("#pass=")[1]);
  const [left, kept] = [await signIn(first, { pass }), await signIn(first, { pass: other })];
  expect((await first.call("/api/sign-out", {}, holding(left))).status).toBe(200);

  const later = await serve(lerim);
  expect((await later.call("/api/sign-in", { pass })).body.error).toContain("used before");
  expect(await whoami(later, left)).toMatchObject({ status: 401, body: { error: "Your session has ended. Sign in again." } });
  expect((await whoami(later, kept)).status).toBe(200);
});

it("trades a token for a session with its rights, which ends alone or with the token", async () => {
  const lerim = quietMachine();
  const server = await serve(lerim);
  const { token } = lerim.json(["token", "create", "ann", "--scope", "domain:support"]);
  const [left, kept] = [await signIn(server, { token }), await signIn(server, { token })];
  expect((await whoami(server, left)).body).toMatchObject({ name: "ann", access: "read", scopes: ["domain:support"] });
  expect(await signIn(server, { token: left })).toBeUndefined();
  expect(lerim.storedBytes()).not.toContain(left);

  await server.call("/api/sign-out", {}, holding(left));
  expect(await Promise.all([left, kept, token].map(async (one) => (await whoami(server, one)).status))).toEqual([401, 200, 200]);
  lerim.json(["token", "revoke", "ann"]);
  lerim.json(["token", "create", "ann", "--scope", "all"]);
  expect(await whoami(server, kept)).toMatchObject({
    status: 401,
    body: { error: expect.stringContaining("token was revoked") },
  });
});

it("gives the owner's token a session that is no person's, and is revoked with it", async () => {
  const lerim = quietMachine();
  const server = await serve(lerim);
  const [left, kept] = [await signIn(server, { token: server.token }), await signIn(server, { token: server.token })];
  expect((await server.call("/api/operations/tokenCreate", { name: "x", scopes: ["all"] }, holding(kept))).status).toBe(403);
  await server.call("/api/sign-out", {}, holding(left));
  expect([(await whoami(server, left)).status, (await whoami(server, kept)).status]).toEqual([401, 200]);
  rmSync(join(lerim.home, ".lerim/server-token"));
  expect((await whoami(server, kept)).status).toBe(401);
});
