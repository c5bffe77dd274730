import type { FunctionComponent } from "preact";
import type { ResourceRef } from "../../../../shared/kubernetes/object.ts";

export interface KindViewProps<Detail> {
  cluster: string;
  subject: ResourceRef;
  detail: Detail;
}

export interface KindView<Detail> {
  /** Its state, small enough for a table's cell. */
  Summary?: FunctionComponent<KindViewProps<Detail>>;
  /** Completes "2 are …", for trouble that its health does not show. */
  caution?: (detail: Detail) => string | undefined;
  /** What its own page adds. */
  More?: FunctionComponent<KindViewProps<Detail>>;
}
