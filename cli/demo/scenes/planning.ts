import type { Scene } from "../scene.ts";

export const planning: Scene = () => ({});
