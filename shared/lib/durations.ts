// Apart from time.ts, which imports Zod, so that the public page's script can use them and stay small.
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
