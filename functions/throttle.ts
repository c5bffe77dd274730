/** Lets each key through once an interval. It is one isolate's memory, so keys must come from the config. */
export function throttle(interval: number): (key: string, now: number) => boolean {
  const closedUntil = new Map<string, number>();
  return (key, now) => {
    if (now < (closedUntil.get(key) ?? 0)) return false;
    closedUntil.set(key, now + interval);
    return true;
  };
}
