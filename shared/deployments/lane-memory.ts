import { digest } from "../lib/hash.ts";

/** `names` and `delivered` are digests joined by spaces: one long string is read much faster than a list. */
export interface SavedLaneMemory {
  previousEnd: number;
  current?: string;
  names: string;
  delivered: string;
}

const digestOf = (text: string) => ` ${digest(text, 12)}`;
const countIn = (digests: string, wanted: string) => digests.split(wanted).length - 1;

/** Whether a deployment before the saved point had this operation name. */
export const hadName = (saved: SavedLaneMemory, name: string): boolean => countIn(saved.names, digestOf(name)) > 0;

/** All that the next deployment of an object depends on, of the deployments before it. */
export class LaneMemory {
  previousEnd: number;
  /** The revisions that are deployed. */
  current: string | undefined;
  private readonly names = new Map<string, number>();
  private readonly delivered = new Set<string>();

  constructor(private readonly saved: SavedLaneMemory = { previousEnd: 0, names: "", delivered: "" }) {
    this.previousEnd = saved.previousEnd;
    this.current = saved.current;
  }

  /** Counts a deployment of this name, and returns how many there have been. */
  count(name: string): number {
    const key = digestOf(name);
    const count = (this.names.get(key) ?? 0) + 1;
    this.names.set(key, count);
    return count + countIn(this.saved.names, key);
  }

  deliver(revisions: string): void {
    this.delivered.add(digestOf(revisions));
  }

  hasDelivered(revisions: string): boolean {
    const key = digestOf(revisions);
    return this.delivered.has(key) || this.saved.delivered.includes(key);
  }

  save(): SavedLaneMemory {
    const { previousEnd, current, saved } = this;
    const names = [...this.names].map(([key, count]) => key.repeat(count));
    const delivered = [...this.delivered];
    return {
      previousEnd,
      current,
      names: saved.names + names.join(""),
      delivered: saved.delivered + delivered.join(""),
    };
  }
}
