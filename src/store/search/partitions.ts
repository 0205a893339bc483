import { digest } from "../../core/hash.js";

// The search indexes keep each customer's entries in a partition named `SCOPE/DIGEST`, apart from the scope's shared entries, so
// a search for one customer never reads the entries of the others.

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

/** Whether the partitions that a query asks for include this one, directly or through the wildcard for all customers. */
export function covers(asked: string[], partition: string): boolean {
  return asked.includes(partition) || (partition.includes("/") && asked.includes(everyCustomerIn(scopeOfPartition(partition))));
}
