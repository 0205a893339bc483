import type { Warning } from "../../core/errors.js";
import { now } from "../../core/time.js";
import type { Store } from "../store.js";
import type { Tables } from "../tables.js";

/** An agent whose sessions are captured. */
export interface Connection {
  agent: string;
  path: string;
  /** The person gave the path, so the agent's default places are not read as well. */
  chosen: boolean;
  connected_at: string;
  /** Warnings about what the last ingest could not parse in this agent's files. */
  problems: Warning[];
}

export type Sighting = Tables["sightings"];

export async function listConnections({ db }: Store): Promise<Connection[]> {
  const rows = await db.selectFrom("connections").selectAll().where("removed_at", "is", null).orderBy("agent").execute();
  return rows.map(({ agent, path, chosen, connected_at, problems }) => {
    return { agent, path, chosen: chosen === 1, connected_at, problems: JSON.parse(problems) };
  });
}

/** Whether an agent was ever connected. Removed connections count, so that a disconnected agent is not reconnected unasked. */
export async function everConnected({ db }: Store, agent?: string): Promise<boolean> {
  const all = db.selectFrom("connections").select("agent");
  return (await (agent ? all.where("agent", "=", agent) : all).executeTakeFirst()) !== undefined;
}

export async function saveConnection({ db }: Store, { agent, path, chosen, connected_at, problems }: Connection): Promise<void> {
  const row = { agent, path, chosen: Number(chosen), connected_at, removed_at: null, problems: JSON.stringify(problems) };
  await db
    .insertInto("connections")
    .values(row)
    .onConflict((old) => old.column("agent").doUpdateSet(row))
    .execute();
}

export async function saveProblems({ db }: Store, agent: string, problems: Warning[]): Promise<void> {
  await db
    .updateTable("connections")
    .set({ problems: JSON.stringify(problems) })
    .where("agent", "=", agent)
    .execute();
}

export async function removeConnection({ db }: Store, agent: string): Promise<boolean> {
  const connected = db.updateTable("connections").where("agent", "=", agent).where("removed_at", "is", null);
  return (await connected.set({ removed_at: now() }).returning("agent").execute()).length > 0;
}

export function listSightings({ db }: Store, agent: string): Promise<(Sighting & { source_gone_at: string | null })[]> {
  return db
    .selectFrom("sightings")
    .leftJoin("sessions", "sessions.key", "sightings.session_key")
    .selectAll("sightings")
    .select("source_gone_at")
    .where("sightings.agent", "=", agent)
    .execute();
}

export async function saveSighting({ db }: Store, sighting: Sighting): Promise<void> {
  await db
    .insertInto("sightings")
    .values(sighting)
    .onConflict((old) => old.columns(["agent", "ref_id"]).doUpdateSet(sighting))
    .execute();
}

export async function removeSighting({ db }: Store, agent: string, ref_id: string): Promise<void> {
  await db.deleteFrom("sightings").where("agent", "=", agent).where("ref_id", "=", ref_id).execute();
}

/** Makes the next ingest read an agent's sessions in a scope again. */
export async function clearSightings({ db }: Store, agent: string, scope: string): Promise<void> {
  const sessions = db.selectFrom("sessions").select("key").where("scope_id", "=", scope);
  await db
    .updateTable("sightings")
    .set({ fingerprint: "" })
    .where("agent", "=", agent)
    .where("session_key", "in", sessions)
    .execute();
}

/** Makes the next ingest retry the sessions that it saw but did not store. */
export async function clearPassedOver({ db }: Store): Promise<void> {
  await db.deleteFrom("sightings").where("session_key", "is", null).execute();
}
