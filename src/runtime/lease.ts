import { hostname } from "node:os";
import { addSeconds, now } from "../core/time.js";

/**
 * An exclusive claim on some work. It ends when the holder's process exits, or at `expires_at`, in case the holder is on another
 * machine or its pid was reused. Leases on locks and jobs are kept in the store; the catch-up's lease is in a file.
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

/** Runs `work`, and calls `renew` every quarter of the lease's duration. A failed renewal is ignored, so the lease may expire. */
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

/** The `holder` value for a process on this machine. */
export function processName(pid = process.pid): string {
  return `${pid}@${hostname()}`;
}

/** Whether a holder's process is known to have exited. Always false for a holder on another machine. */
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
