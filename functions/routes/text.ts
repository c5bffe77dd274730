import * as z from "zod";

/** A response that is not JSON, for a route's `responses`. */
export const textOf = (type: string, description: string) => ({
  description,
  content: { [type]: { schema: z.string() } },
});
