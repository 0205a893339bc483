import type { HttpBindings } from "@hono/node-server";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { type Context, type Handler, Hono } from "hono";
import { routePath } from "hono/route";
import { Registry } from "prom-client";
import { LONG_OPERATIONS, type LongOperations } from "../background/long-operations.js";
import type { Settings } from "../core/config/config.js";
import type { Environment } from "../core/environment.js";
import { LerimError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import { VERSION } from "../core/version.js";
import { createServer } from "../mcp/server.js";
import { checkInput, perform } from "../operations/framework/operation.js";
import { permitOperation } from "../operations/framework/permit.js";
import type { Log } from "../runtime/server/log.js";
import { INSTANCE_HEADER } from "../runtime/server/state.js";
import { authenticate, type Principal } from "./authenticate.js";
import { failureOf, Refusal } from "./errors.js";
import { bodyOfAtMost, rateLimiter, SECURITY_HEADERS, sameSiteOnly } from "./guards.js";
import { readArguments, readBody } from "./input.js";
import { backlogMetrics, metricsReply, readyHandler, requestTimer } from "./monitoring.js";
import { openApiDocument } from "./openapi.js";
import { OTLP_PATH, otlpFailure, receiveSpans } from "./otlp/receiver.js";
import { PAGES, pageHandler } from "./pages.js";
import { argumentsOf, operationOf, ROUTES, type Route } from "./routes.js";
import { signIn, signOut, unauthorized } from "./sign-in.js";

const UNAUTHENTICATED_PER_MINUTE = 60;

export interface AppParts {
  env: Environment;
  settings: Settings["server"];
  instance: string;
  work: LongOperations;
  log: Log;
  stopping: AbortSignal;
  hasWorkers: boolean;
}

type AppEnv = { Bindings: HttpBindings; Variables: { principal: Principal } };

/** Builds the HTTP app. Order matters: every route that is mounted after the authentication middleware needs credentials. */
export function createApp({ env, settings, instance, work, log, stopping, hasWorkers }: AppParts): Hono<AppEnv> {
  const app = new Hono<AppEnv>();
  const limitUnauthenticated = rateLimiter(UNAUTHENTICATED_PER_MINUTE, "and send a valid token");
  const limitAuthenticated = rateLimiter(settings.requests_per_minute, "or raise server.requests_per_minute");
  const registry = new Registry();

  app.use(requestTimer(registry));
  app.use(async (c, next) => {
    await next();
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) c.header(name, value);
  });
  app.use(sameSiteOnly(settings.host, settings.allowed_hosts));
  app.get("/api/health", (c) => c.json({ status: "ok", version: VERSION }, 200, { [INSTANCE_HEADER]: instance }));
  app.get("/api/ready", readyHandler(env, stopping));
  for (const [path, page] of Object.entries(PAGES)) app.get(path, pageHandler(page));
  app.post("/api/sign-in", bodyOfAtMost(LIMITS.requestBytes), async (c) => {
    limitUnauthenticated(`sign-in ${addressOf(c)}`);
    return c.json({ session: await signIn(await readBody(c.req), env) });
  });

  app.use(async (c, next) => {
    const principal = await authenticate(c.req.header("authorization"), env);
    if (!principal) {
      limitUnauthenticated(addressOf(c));
      throw await unauthorized(c.req.header("authorization"), env);
    }
    limitAuthenticated(principal.id);
    c.set("principal", principal);
    await next();
  });
  app.post("/api/sign-out", async (c) => {
    await signOut(c.req.header("authorization"), env);
    return c.json({ signed_out: true });
  });
  app.get("/api/openapi.json", (c) => c.json(openApiDocument()));
  app.get("/metrics", async (c) => metricsReply(c, registry, await backlogMetrics(c.get("principal").caller)));
  for (const route of ROUTES) {
    const most = route.name === "traceSubmit" ? LIMITS.traceRequestBytes : LIMITS.requestBytes;
    app.on(route.method, route.path, bodyOfAtMost(most), handlerOf(route, work, hasWorkers));
  }
  app.post(OTLP_PATH, bodyOfAtMost(LIMITS.submissionBytes), (c) => receiveSpans(c, c.get("principal").caller));
  app.all("/mcp", (c) => {
    const { caller } = c.get("principal");
    return createMcpHandler(() => createServer(caller), { maxRequestBodySize: LIMITS.traceRequestBytes }).fetch(c.req.raw);
  });
  app.all("*", () => {
    throw new LerimError("not_found", "There is no such route for this method. They are listed in /api/openapi.json");
  });

  app.onError((error, c) => {
    const { status, body, headers } = failureOf(error);
    const request = `${c.req.method} ${routePath(c)}`;
    if (status >= 500) log("error", "http", `${request} failed: ${body.error}`, { status });
    else if (status === 401 || status === 403)
      log("warning", "http", `Refused a request: ${body.type}`, { status, from: addressOf(c) });
    return c.req.path === OTLP_PATH ? otlpFailure(c, { status, body, headers }) : c.json(body, status, headers);
  });
  return app;
}

function handlerOf(route: Route, work: LongOperations, hasWorkers: boolean): Handler<AppEnv> {
  const [operation, accepted] = [operationOf(route), argumentsOf(route)];
  const long = LONG_OPERATIONS.find((name) => name === route.name);
  return async (c) => {
    const { caller } = c.get("principal");
    permitOperation(operation, caller);
    const { blocking, ...sent } = await readArguments(c.req, accepted);
    const defaults = {
      ...(route.name === "traceSubmit" && { wait: !hasWorkers }),
      ...("idempotency_key" in accepted.properties && { idempotency_key: c.req.header("idempotency-key") }),
    };
    const input = { ...defaults, ...sent, ...route.fixed };
    if (!long) {
      const result = await perform(operation, input, caller);
      return c.json((route.reply?.(result as never) ?? result) as object);
    }
    checkInput(operation, input, caller);
    const started = work.start(long, input);
    if (!started)
      throw new Refusal(429, "Too many long operations are running. Try again when one has ended.", { "Retry-After": "5" });
    const { job_id, result } = started;
    return c.json(route.background && blocking !== true ? { status: "started", job_id, mode: "async" } : await result);
  };
}

function addressOf(c: Context<AppEnv>): string {
  return c.env.incoming.socket.remoteAddress ?? "";
}
