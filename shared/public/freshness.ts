/**
 * On a public answer: until when the Worker would give the same one, in milliseconds since the epoch. Cache-Control
 * cannot say it, because it counts in whole seconds. The front of `fleetlamp serve` keeps the answer for that long.
 */
export const FRESH_UNTIL_HEADER = "fleetlamp-fresh-until";
