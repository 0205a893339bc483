import { covers } from "../search/partitions.js";
import { cosine, nearestBySign, quantise, type SignBlock, signsOf } from "../search/vector-math.js";
import type { Indexed, VectorEntry, VectorIndex } from "../store.js";
import type { Run } from "./driver.js";

const BLOCK_SIZE = 1024;
/** A block gets a new random stamp whenever it changes, so `blocksRead` can cache blocks by stamp. */
const NEW_STAMP = "lower(hex(randomblob(8)))";

const blocksRead: Record<Indexed, Map<string, SignBlock>> = { records: new Map(), passages: new Map() };

interface BlockRow {
  block: number;
  ids: Uint8Array;
  signs: Uint8Array;
}

/** Each vector is stored twice: as sign bits in a block, for a fast first scan, and as bytes in a row, to score the nearest. */
export function vectorSchema(name: string): string {
  return `
    create table ${name}_vectors (id integer primary key, block integer not null, vector blob not null);
    create table ${name}_blocks (block integer primary key, scope text not null, stamp text not null, ids blob not null, signs blob not null);
    create index ${name}_blocks_by_scope on ${name}_blocks (scope, stamp)`;
}

export function vectorIndex(run: Run): VectorIndex {
  return {
    async add(index, entries) {
      for (const scope of new Set(entries.map((entry) => entry.scope))) {
        const waiting = entries.filter((entry) => entry.scope === scope);
        while (waiting.length > 0) fillBlock(run, index, scope, waiting);
      }
    },
    async remove(index, ids) {
      const removal = `delete from ${index}_vectors where id in (select value from json_each(?)) returning block`;
      const touched = new Set((run(removal, [JSON.stringify(ids)]) as { block: number }[]).map(({ block }) => block));
      for (const block of touched) thinBlock(run, index, block, new Set(ids));
    },
    async clear(index) {
      run(`delete from ${index}_vectors`);
      run(`delete from ${index}_blocks`);
    },
    async similar(index, { vector, scopes, limit, accepts, also }) {
      const ids = [...also, ...nearestBySign(readBlocks(run, index, scopes), signsOf(vector), limit, accepts)];
      // Return all the vectors as one blob: the driver's cost per blob is far higher than SQLite's.
      const select = `select json_group_array(id) as found, cast(group_concat(vector, '') as blob) as joined
        from ${index}_vectors where id in (select value from json_each(?))`;
      const [{ found, joined }] = run(select, [JSON.stringify(ids)]) as [{ found: string; joined: Uint8Array }];
      const bytesAt = (at: number): Int8Array => new Int8Array(joined.buffer, at * vector.length, vector.length);
      return new Map((JSON.parse(found) as number[]).map((id, at) => [id, cosine(vector, bytesAt(at))]));
    },
  };
}

/** Moves as many of the entries as fit into the scope's last block, or into a new one. */
function fillBlock(run: Run, index: Indexed, scope: string, waiting: VectorEntry[]): void {
  const last = `select block, ids, signs from ${index}_blocks where block = (select max(block) from ${index}_blocks where scope = ?)`;
  const open = (run(last, [scope]) as BlockRow[]).find(({ ids }) => ids.length / 8 < BLOCK_SIZE);
  const taken = waiting.splice(0, BLOCK_SIZE - (open?.ids.length ?? 0) / 8);
  const ids = concatenated([open?.ids, Float64Array.from(taken, ({ id }) => id)]);
  const signs = concatenated([open?.signs, ...taken.map(({ vector }) => signsOf(vector))]);
  const save = `insert or replace into ${index}_blocks values (?, ?, ${NEW_STAMP}, ?, ?) returning block`;
  const [saved] = run(save, [open?.block ?? null, scope, ids, signs]) as [{ block: number }];
  for (const { id, vector } of taken) {
    run(`insert into ${index}_vectors values (?, ?, ?)`, [BigInt(id), saved.block, concatenated([quantise(vector)])]);
  }
}

function thinBlock(run: Run, index: Indexed, block: number, removed: Set<number>): void {
  const [row] = run(`select ids, signs from ${index}_blocks where block = ?`, [block]) as [BlockRow];
  const { ids, signs } = unpack(row);
  const width = signs.length / ids.length;
  const keptIds = ids.filter((id) => !removed.has(id));
  const keptSigns = signs.filter((_, at) => !removed.has(ids[Math.floor(at / width)] as number));
  const update = `update ${index}_blocks set stamp = ${NEW_STAMP}, ids = ?, signs = ? where block = ?`;
  if (keptIds.length === 0) run(`delete from ${index}_blocks where block = ?`, [block]);
  else run(update, [concatenated([keptIds]), concatenated([keptSigns]), block]);
}

function readBlocks(run: Run, index: Indexed, scopes: string[] | undefined): SignBlock[] {
  const listed = `select json_group_array(json_array(block, scope, stamp)) as blocks from ${index}_blocks`;
  const current: [block: number, scope: string, stamp: string][] = JSON.parse((run(listed) as [{ blocks: string }])[0].blocks);
  const known = blocksRead[index];
  const stamps = new Set(current.map(([, , stamp]) => stamp));
  for (const stamp of known.keys()) if (!stamps.has(stamp)) known.delete(stamp);
  return current.flatMap(([block, scope, stamp]) => {
    if (scopes && !covers(scopes, scope)) return [];
    const unread = known.has(stamp) ? [] : run(`select ids, signs from ${index}_blocks where block = ?`, [block]);
    for (const row of unread as BlockRow[]) known.set(stamp, unpack(row));
    return known.get(stamp) ?? [];
  });
}

function unpack({ ids, signs }: BlockRow): SignBlock {
  return { ids: new Float64Array(ids.buffer), signs: new Int32Array(signs.buffer) };
}

function concatenated(parts: (ArrayBufferView | undefined)[]): Buffer {
  return Buffer.concat(parts.flatMap((part) => (part ? new Uint8Array(part.buffer, part.byteOffset, part.byteLength) : [])));
}
