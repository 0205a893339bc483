import {
  type BinaryOperationNode,
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  OperatorNode,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  PrimitiveValueListNode,
  type QueryResult,
} from "kysely";
import pg from "pg";
import { describeDatabase } from "../../core/config/database-url.js";
import { LerimError, messageOf } from "../../core/errors.js";

/** Lerim keeps to a schema of its own, so a database may hold other things too. */
export const SCHEMA = "lerim";

const CONNECTIONS = 10;
const CONNECT_MILLISECONDS = 10_000;
/** The schema where pgvector is installed. Hosted databases often put extensions in a schema that is not on the search path. */
const VECTOR_SCHEMA = "(select extnamespace::regnamespace from pg_extension where extname = 'vector')";
const SESSION_SETTINGS = `select
  set_config('search_path', concat_ws(', ', '${SCHEMA}', nullif(current_setting('search_path'), ''), ${VECTOR_SCHEMA}), false),
  set_config('lock_timeout', '60s', false), set_config('jit', 'off', false),
  set_config('hnsw.iterative_scan', 'relaxed_order', false)`;

const UNREACHABLE = "Check that the server is running, and the address in LERIM_DATABASE_URL.";
const BUSY = "Another process is holding it. Try again in a moment.";

/** Remedies for server-side faults. Each pattern is matched against PostgreSQL's error code followed by its message. */
const REMEDIES: [RegExp, string][] = [
  [/^28/, "Check the user and password in LERIM_DATABASE_URL."],
  [/^3D/, "Create that database, or correct its name in LERIM_DATABASE_URL."],
  [/^42501 .*"vector"/, "Have a superuser run, in that database: create extension vector"],
  [/^42501/, "Grant the user CREATE on the database. If Lerim's schemas are there already, connect as their owner."],
  [/^25006/, "It is read-only. Point LERIM_DATABASE_URL at the primary."],
  [/^53/, "It is short of disk space, memory or connections. Free some, then try again."],
  [/^(?:55P03|40)/, BUSY],
  [/^(?:08|57|25P03)/, UNREACHABLE],
];

const pools = new Map<string, pg.Pool>();
const prepared = new WeakSet<pg.PoolClient>();

/** One pool for each database lasts as long as the process, and does not keep it alive. */
function poolFor(url: string): pg.Pool {
  const { INT8, NUMERIC } = pg.types.builtins;
  const types = new pg.TypeOverrides();
  // `pg` returns bigint and numeric values as strings by default. Ours are counts and keys below 2^53, so numbers are safe.
  for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
  const limits = { max: CONNECTIONS, connectionTimeoutMillis: CONNECT_MILLISECONDS, allowExitOnIdle: true, keepAlive: true };
  const pool = pools.get(url) ?? new pg.Pool({ connectionString: url, fallback_application_name: "lerim", types, ...limits });
  // Ignore `error` events, which would crash the process: the pool drops a broken connection, and its query rejects anyway.
  if (!pools.has(url)) pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  pools.set(url, pool);
  return pool;
}

function explain(cause: unknown, url: string): unknown {
  const known =
    cause instanceof pg.DatabaseError && REMEDIES.find(([fault]) => fault.test(`${cause.code} ${cause.message}`))?.[1];
  // An error that did not come from the server is a network failure, and a FATAL one closes the connection: both count as
  // unreachable.
  const remedy = known || (cause instanceof pg.DatabaseError && cause.severity !== "FATAL" ? undefined : UNREACHABLE);
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  return remedy
    ? new LerimError("store_unavailable", `The database ${describeDatabase(url)} cannot be used (${reason}). ${remedy}`, {
        cause,
      })
    : cause;
}

class Connection implements DatabaseConnection {
  client: pg.PoolClient;
  url: string;

  constructor(client: pg.PoolClient, url: string) {
    this.client = client;
    this.url = url;
  }

  async executeQuery<Row>({ sql, parameters }: Pick<CompiledQuery, "sql" | "parameters">): Promise<QueryResult<Row>> {
    try {
      // A multi-statement query returns an array of results, which has no `rows`. No caller needs the rows of such a query.
      return { rows: (await this.client.query(sql, parameters.map(withoutNul))).rows ?? [] };
    } catch (error) {
      throw explain(error, this.url);
    }
  }

  streamQuery(): never {
    throw new Error("Lerim pages through rows instead of streaming them.");
  }

  async run(sql: string): Promise<void> {
    await this.executeQuery({ sql, parameters: [] });
  }
}

/** Stored text never holds a NUL, but a query may, and PostgreSQL refuses one. */
function withoutNul(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNul);
  return typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value;
}

/** A list is bound as one array, since PostgreSQL refuses an empty `in ()`. */
class Compiler extends PostgresQueryCompiler {
  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const operator = OperatorNode.is(node.operator) ? node.operator.operator : "";
    if (!PrimitiveValueListNode.is(node.rightOperand) || !/^(?:not )?in$/.test(operator)) {
      super.visitBinaryOperation(node);
      return;
    }
    this.visitNode(node.leftOperand);
    this.append(operator === "in" ? " = any(" : " <> all(");
    this.appendValue(node.rightOperand.values);
    this.append(")");
  }
}

/** A custom driver: Kysely's own reports a failed rollback in place of the query's error, and has no hook to add a remedy. */
export function postgresDialect(url: string): Dialect {
  const driver: Driver = {
    init: async () => {},
    async acquireConnection() {
      let client: pg.PoolClient | undefined;
      try {
        client = await poolFor(url).connect();
        if (!prepared.has(client)) await client.query(SESSION_SETTINGS);
        prepared.add(client);
        return new Connection(client, url);
      } catch (error) {
        client?.release(true);
        throw explain(error, url);
      }
    },
    releaseConnection: async (connection) => (connection as Connection).client.release(),
    beginTransaction: (connection, { accessMode }) =>
      (connection as Connection).run(
        // The timeout releases the locks of a writer that freezes or loses its network.
        accessMode
          ? "begin isolation level repeatable read read only"
          : "begin; set local idle_in_transaction_session_timeout = '5min'",
      ),
    commitTransaction: (connection) => (connection as Connection).run("commit"),
    // A rollback fails only if the connection is lost, and then the server has already rolled back.
    rollbackTransaction: (connection) => (connection as Connection).run("rollback").catch(() => {}),
    destroy: async () => {},
  };
  return {
    createDriver: () => driver,
    createAdapter: () => new PostgresAdapter(),
    createIntrospector: (db) => new PostgresIntrospector(db),
    createQueryCompiler: () => new Compiler(),
  };
}
