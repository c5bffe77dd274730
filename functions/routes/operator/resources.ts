import { createRouter } from "../router.ts";

export const resourceRoutes = createRouter();
