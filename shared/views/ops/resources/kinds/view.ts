import type { FunctionComponent } from "preact";
import type { ResourceRef } from "../../../../kubernetes/object.ts";

export interface Shown<Detail> {
  cluster: string;
  subject: ResourceRef;
  detail: Detail;
}

export interface KindView<Detail> {
  /** Its state, small enough for a table's cell. */
  Glance?: FunctionComponent<Shown<Detail>>;
  /** What its own page adds. */
  More?: FunctionComponent<Shown<Detail>>;
}
