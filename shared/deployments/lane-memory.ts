import { digest } from "../lib/hash.ts";

/** `names` and `delivered` are digests joined by spaces: one long string is read much faster than a list. */
export interface SavedLaneMemory {
  previousEnd: number;
  current?: string;
  names: string;
  delivered: string;
}

const digestOf = (text: string) => ` ${digest(text, 12)}`;
const countIn = (digests: string, text: string) => (digests === "" ? 0 : digests.split(digestOf(text)).length - 1);

/** Whether a deployment before the saved point had this operation name. */
export const hadName = (saved: SavedLaneMemory, name: string): boolean => countIn(saved.names, name) > 0;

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
    const count = (this.names.get(name) ?? 0) + 1;
    this.names.set(name, count);
    return count + countIn(this.saved.names, name);
  }

  deliver(revisions: string): void {
    this.delivered.add(revisions);
  }

  hasDelivered(revisions: string): boolean {
    return this.delivered.has(revisions) || countIn(this.saved.delivered, revisions) > 0;
  }

  save(): SavedLaneMemory {
    const { previousEnd, current, saved } = this;
    const names = [...this.names].map(([name, count]) => digestOf(name).repeat(count));
    const delivered = [...this.delivered].map(digestOf);
    return {
      previousEnd,
      current,
      names: saved.names + names.join(""),
      delivered: saved.delivered + delivered.join(""),
    };
  }
}
