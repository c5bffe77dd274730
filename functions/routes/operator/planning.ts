import { createRouter } from "../router.ts";

export const planningRoutes = createRouter();
