import { hostname } from "node:os";
import { addSeconds, now } from "../core/time.js";

/**
 * The right to do some work alone. It ends when its holder's process does, or at `expires_at`, which covers a holder on another
 * machine and a process id that has been reused. Locks and jobs keep theirs in the store, and the catch-up in a file.
 */
export interface Lease {
  holder: string;
  expires_at: string;
}

export function newLease(seconds: number, holder = processName()): Lease {
  return { holder, expires_at: addSeconds(now(), seconds) };
}

export function isHeld({ holder, expires_at }: Lease, at = now()): boolean {
  return expires_at > at && !hasEnded(holder);
}

/** Runs `work`, and meanwhile renews its lease four times in each term. A failed renewal only lets the lease run out. */
export async function renewing<Result>(
  seconds: number,
  renew: () => Promise<unknown>,
  work: () => Promise<Result>,
): Promise<Result> {
  const heartbeat = setInterval(() => renew().catch(() => {}), (seconds / 4) * 1000);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
  }
}

/** How a process of this machine is named as a holder. */
export function processName(pid = process.pid): string {
  return `${pid}@${hostname()}`;
}

/** Whether a holder's process is known to have ended. Of one on another machine nothing is known. */
export function hasEnded(holder: string): boolean {
  const [pid, host] = holder.split("@");
  if (host !== hostname()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
