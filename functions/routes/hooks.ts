import { createRouter } from "./router.ts";

export const hookRoutes = createRouter();
