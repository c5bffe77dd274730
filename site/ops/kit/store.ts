import { useLayoutEffect, useState } from "preact/hooks";

/** A value that every island on the page shares. */
export function createStore<T>(initial: T) {
  let value = initial;
  const listeners = new Set<(value: T) => void>();
  return {
    get: () => value,
    set(next: T) {
      value = next;
      for (const listener of listeners) listener(next);
    },
    use(): T {
      const [, notify] = useState(value);
      useLayoutEffect(() => {
        listeners.add(notify);
        notify(value);
        return () => listeners.delete(notify);
      }, []);
      return value;
    },
  };
}
