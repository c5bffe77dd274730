import { createRouter } from "../router.ts";

export const capacityRoutes = createRouter();
