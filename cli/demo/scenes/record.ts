import type { Scene } from "../scene.ts";

export const record: Scene = () => ({});
