import { createRouter } from "../router.ts";

export const feedRoutes = createRouter();
