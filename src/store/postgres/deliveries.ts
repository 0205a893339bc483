import { CompiledQuery, type Kysely, sql } from "kysely";
import PgBoss from "pg-boss";
import type { Task, TaskQueue } from "../store.js";
import type { Tables } from "../tables.js";

const SCHEMA = "lerim_jobs";
const QUEUE = "tasks";
const JOBS = sql.table(`${SCHEMA}.job`);
/** pg-boss never gives up on a task: Lerim counts the attempts, where `lerim queue` and `trace submissions` show them. */
const FOREVER = { retryLimit: 2 ** 30, retryDelay: 0, retentionDays: 36_500 };

export async function installDeliveries(db: Kysely<Tables>): Promise<void> {
  const boss = bossOn(db);
  await boss.start();
  await boss.createQueue(QUEUE);
  await boss.stop({ graceful: false });
  // Without this index, each fetch sorts the whole backlog.
  await sql`create index if not exists job_by_age on ${JOBS} (created_on, id) where state < 'active'`.execute(db);
}

export function deliveriesOn(db: Kysely<Tables>): TaskQueue {
  let made: PgBoss | undefined;
  const boss = (): PgBoss => (made ??= bossOn(db));
  const renew = async (id: string, seconds: number): Promise<void> => {
    // This release of pg-boss has no heartbeat. It times a lease from `started_on`, so resetting that renews the lease.
    await sql`update ${JOBS} set started_on = now(), expire_in = make_interval(secs => ${seconds})
      where name = ${QUEUE} and id = ${id} and state = 'active'`.execute(db);
  };
  return {
    async send(task, afterSeconds = 0) {
      await boss().send(QUEUE, task, { ...FOREVER, startAfter: afterSeconds });
    },
    take: (leaseSeconds) =>
      db.transaction().execute(async (inside) => {
        const [job] = await boss().fetch<Task>(QUEUE, { priority: false, db: adapter(inside) });
        if (!job) return undefined;
        await deliveriesOn(inside).renew(job.id, leaseSeconds);
        return { id: job.id, task: job.data };
      }),
    renew,
    async finish(id) {
      await boss().deleteJob(QUEUE, id);
    },
    requeueExpired: () => boss().expire(),
    async tally() {
      const counts = sql<Awaited<ReturnType<TaskQueue["tally"]>>>`select
          count(*) filter (where state < 'active' and start_after <= now()) as due,
          count(*) filter (where state < 'active' and start_after > now()) as delayed,
          count(*) filter (where state = 'active') as taken,
          coalesce(extract(epoch from now() - min(start_after) filter (where state < 'active' and start_after <= now())), 0)
            as oldest_seconds
        from ${JOBS} where name = ${QUEUE}`;
      return (await counts.execute(db)).rows[0] ?? { due: 0, delayed: 0, taken: 0, oldest_seconds: 0 };
    },
  };
}

/** A pg-boss instance with no background timers. Its statements run through `db`, and so join any transaction that `db` is in. */
function bossOn(db: Kysely<Tables>): PgBoss {
  return new PgBoss({ db: adapter(db), schema: SCHEMA, supervise: false, schedule: false });
}

function adapter(db: Kysely<Tables>): PgBoss.Db {
  return { executeSql: (text, values) => db.executeQuery(CompiledQuery.raw(text, values)) };
}
