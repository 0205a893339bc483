export * as OPERATIONS from "./list.js";
