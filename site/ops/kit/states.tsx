import type { ComponentChildren } from "preact";
import { isObject } from "../../../shared/lib/collections.ts";
import { Mark } from "../../../shared/public/views/parts/mark.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import type { RequestError } from "./request.ts";
import { Ago } from "./time.tsx";
import type { Data } from "./use-data.ts";

interface MessageProps {
  title?: string;
  children?: ComponentChildren;
}

export function Callout({ tone, title, children }: MessageProps & { tone: Tone }) {
  return (
    <div class={`callout ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Mark tone={tone} />
      <div>
        {title && <b>{title} </b>}
        {children}
      </div>
    </div>
  );
}

export function Empty({ title, children }: MessageProps) {
  return (
    <div class="card empty">
      <b>{title}</b>
      {children && <div>{children}</div>}
    </div>
  );
}

export const Loading = () => <div class="card loading" role="status" aria-busy="true" aria-label="Loading" />;

/** Shown in place of a figure that was not observed, so that it never reads as zero. */
export const Unobserved = ({ reason }: { reason?: string }) => (
  <span class="quiet">Not observed{reason && `: ${reason}`}</span>
);

const FAILURES: Record<number, string> = {
  0: "No answer",
  403: "Access denied",
  404: "Not found",
  503: "Not available",
};

function Failure({ error, retry }: { error: RequestError; retry: () => void }) {
  return (
    <Empty title={FAILURES[error.status] ?? "This could not be loaded"}>
      <p role="alert">{error.message}</p>
      <button type="button" class="button" onClick={retry}>
        Try again
      </button>
    </Empty>
  );
}

function Staleness({ value, error, loadedAt }: Data<unknown>) {
  if (error && loadedAt) {
    return (
      <Callout tone="warn" title="Cannot refresh.">
        {error.message} This was loaded <Ago at={loadedAt} />.
      </Callout>
    );
  }
  if (!isObject(value) || value.stale !== true) return null;
  const asOf = value.asOf ?? value.generatedAt;
  return (
    <Callout tone="warn" title="Out of date.">
      The cluster was last read {typeof asOf === "string" ? <Ago at={asOf} /> : "too long ago"}, and may have changed.
    </Callout>
  );
}

/** Shows the loading, denied, failed and stale states, and leaves the value to `children`. Stale data turns grey. */
export function Loaded<T>({ data, children }: { data: Data<T>; children: (value: T) => ComponentChildren }) {
  const { value, error, reload } = data;
  if (value === undefined) return error ? <Failure error={error} retry={reload} /> : <Loading />;
  const stale = error || (isObject(value) && value.stale === true);
  return (
    <>
      <Staleness {...data} />
      <div class={stale ? "stack offline" : "stack"}>{children(value)}</div>
    </>
  );
}

export const ShowMore = ({ more }: { more?: () => void }) =>
  more ? (
    <button type="button" class="button more" onClick={more}>
      Show more
    </button>
  ) : null;
