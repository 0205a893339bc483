import { startCluster } from "./postgres.js";

/** Starts the server on which each test of the postgres project gets databases of its own. */
export default async function setUp(project) {
  const cluster = await startCluster(["fsync=off", "max_connections=300"]);
  project.provide("postgres", cluster.url);
  return cluster.remove;
}
