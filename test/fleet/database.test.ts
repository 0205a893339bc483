import { expect, it } from "vitest";
import { randomId } from "../../src/core/hash.js";
import { machine } from "../support/lerim.js";
import { queryOn } from "../support/postgres.js";
import { scratchFolder } from "../support/scratch.js";

const REMEMBER = ["remember", "Never ship 寿司 on Fridays.", "--in", "domain:shop"];

/** A new database, and a machine that reaches it as a user with no privileges. */
async function plainUser(options = "") {
  const [url, name] = [new URL(machine().env.LERIM_DATABASE_URL), randomId("plain")];
  await queryOn(url.href, `create role ${name} login`);
  await queryOn(url.href, `create database ${name} ${options}`);
  url.pathname = name;
  const LERIM_DATABASE_URL = url.href.replace("postgres@", `${name}@`);
  return { ...machine(scratchFolder(), { LERIM_DATABASE_URL }), name, admin: (statement) => queryOn(url.href, statement) };
}

it("tells a plain user each privilege that it lacks, and finds pgvector in any schema", async () => {
  const { run, json, name, admin } = await plainUser();
  expect(run(REMEMBER)).toMatchObject({ status: 1, stderr: expect.stringContaining("superuser run, in that database") });
  await admin(`create schema "Add-ons"; create extension vector schema "Add-ons"; grant usage on schema "Add-ons" to ${name}`);
  await admin(`create schema lerim authorization ${name}`);
  expect(run(REMEMBER)).toMatchObject({ status: 1, stderr: expect.stringContaining("Grant the user CREATE") });
  await admin(`grant create on database ${name} to ${name}`);
  expect(json(REMEMBER).status).toBe("suggested");
});

it("refuses a database that is not in UTF-8, and writes nothing to it", async () => {
  const { run, admin } = await plainUser("encoding 'LATIN1' locale_provider libc template template0");
  expect(run(REMEMBER)).toMatchObject({ status: 1, stderr: expect.stringContaining("encoding is LATIN1") });
  expect(await admin("select from pg_namespace where nspname like 'lerim%'")).toEqual([]);
});
