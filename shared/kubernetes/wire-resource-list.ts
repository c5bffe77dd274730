import * as z from "zod";

// Apart from quantity.ts, which the browser loads and which must not bring Zod with it.

/** Custom resources may hold JSON numbers where built-in kinds hold text. */
export const WireResourceList = z.record(z.string(), z.union([z.string(), z.number()]));
export type WireResourceList = z.infer<typeof WireResourceList>;
