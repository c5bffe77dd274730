import { createRouter } from "../router.ts";

export const reportRoutes = createRouter();
