import type { Kind } from "./kind.ts";
import { node } from "./node.ts";

/** What the capacity answers read, besides pods and their owners. */
export const CAPACITY_KINDS: readonly Kind[] = [node];
