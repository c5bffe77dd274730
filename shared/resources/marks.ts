import { type Kind, kindKey, type ResourceRecord } from "./kind.ts";

/** The API server cuts a `generateName` to this length before it adds five random characters. */
const LONGEST_NAME_PREFIX = 58;
const NAMING_OWNERS = ["Deployment", "Rollout", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"];
/** Controllers copy an owner's annotations to these kinds, which must not become targets of their own. */
const INHERITING_KINDS = ["/Pod", "apps/ReplicaSet", "batch/Job"];

/** How the names of the objects that a controller makes begin. */
export const namePrefixOf = (owner: string): string => `${owner}-`.slice(0, LONGEST_NAME_PREFIX);

type MarkTest = (record: ResourceRecord & { nodeName?: string; phase?: string }, kind: Kind) => boolean;

/**
 * Properties that few records have and that every refresh looks for. They are noted beside the stored records, so that
 * finding them does not mean reading the rest. Each is stored as a bit, so add new ones at the end.
 */
export const MARKS = {
  /** Its annotations ask for it to be part of a component. */
  joins: ({ joins, owner }, kind) => !!joins && !(owner?.controller && INHERITING_KINDS.includes(kindKey(kind))),
  /** A pod that has not finished, and has no node or has not started. */
  pending: ({ nodeName, phase = "" }, { kind }) =>
    kind === "Pod" && (nodeName === undefined ? !["Succeeded", "Failed"].includes(phase) : phase === "Pending"),
  /** It has fewer available replicas than it wants. */
  unavailable(record, kind) {
    const replicas = kind.replicas?.(record);
    return replicas !== undefined && replicas.available < replicas.desired;
  },
  /** It is not named after the workload that owns it, so it is not stored beside that workload's other objects. */
  adopted: ({ name, owner }) =>
    !!owner && !name.startsWith(namePrefixOf(owner.name)) && NAMING_OWNERS.includes(owner.kind),
} satisfies Record<string, MarkTest>;
export type RecordMark = keyof typeof MARKS;

const TESTS: MarkTest[] = Object.values(MARKS);

export const bitOf = (mark: RecordMark): number => 1 << Object.keys(MARKS).indexOf(mark);

export const marksOf = (record: ResourceRecord, kind: Kind): number =>
  TESTS.reduce((bits, test, index) => (test(record, kind) ? bits | (1 << index) : bits), 0);
