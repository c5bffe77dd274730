import { createRouter } from "../router.ts";

/** Mounted last, and outside /api, /hooks and /metrics: it answers every path that nothing else did. */
export const pageRoutes = createRouter();

pageRoutes.get("*", (c) => c.env.ASSETS.fetch(c.req.raw));
