import { CAPACITY_SCHEMA } from "./capacity.ts";
import { POLLING_SCHEMA } from "./deployments.ts";
import { STORE_SCHEMA, splitIntoBlocks } from "./store-schema.ts";

/** The schemas named here are format 1, and stay as they are. A change is a further step in this list. */
export const COLLECTOR_MIGRATIONS = [[STORE_SCHEMA, CAPACITY_SCHEMA, POLLING_SCHEMA].join("").trim(), splitIntoBlocks];
