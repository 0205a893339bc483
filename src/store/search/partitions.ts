import { digest } from "../../core/hash.js";

// The search indexes keep each customer's entries in a partition of their own, `SCOPE/DIGEST`, beside the scope's shared ones.
// So a search for one customer reads no other's entries, however many there are.

const EVERY_CUSTOMER = "/*";

export function partitionOf({ scope_id, user_id }: { scope_id: string; user_id?: string | null }): string {
  return typeof user_id === "string" ? `${scope_id}/${digest(user_id)}` : scope_id;
}

export function scopeOfPartition(partition: string): string {
  return partition.split("/", 1)[0] as string;
}

/** In a query, this stands for the partitions of all of a scope's customers. */
export function everyCustomerIn(scope: string): string {
  return scope + EVERY_CUSTOMER;
}

export function isEveryCustomer(partition: string): boolean {
  return partition.endsWith(EVERY_CUSTOMER);
}

/** Whether a query's partitions take in an entry's. */
export function covers(asked: string[], partition: string): boolean {
  return asked.includes(partition) || (partition.includes("/") && asked.includes(everyCustomerIn(scopeOfPartition(partition))));
}
