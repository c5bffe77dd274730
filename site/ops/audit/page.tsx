import type { AuditEntry } from "../../../shared/access/audit.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { matches, SearchFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { LocalTime } from "../kit/time.tsx";
import { usePagedList } from "../kit/use-data.ts";

const OUTCOMES = {
  done: { word: "Done", tone: "good" },
  refused: { word: "Refused", tone: "bad" },
  unknown: { word: "Outcome unknown", tone: "warn" },
} as const;

function Result({ outcome, status }: AuditEntry) {
  const { word, tone } = OUTCOMES[outcome];
  return <Badge tone={tone}>{status === 0 ? word : `${word} · ${status}`}</Badge>;
}

function Write({ method, path, subject, error, outcome }: AuditEntry) {
  return (
    <>
      {subject && <div>{subject}</div>}
      <code>
        <b>{method}</b> {path}
      </code>
      {error && <div class="quiet">{error}</div>}
      {outcome === "unknown" && <div class="quiet">It may have been written. Check before you repeat it.</div>}
    </>
  );
}

const COLUMNS: Column<AuditEntry>[] = [
  { title: "Request", cell: (entry) => <Write {...entry} /> },
  { title: "Caller", width: "18%", cell: ({ actor }) => actor },
  { title: "Result", width: "20%", cell: (entry) => <Result {...entry} /> },
  { title: "Time", width: "20%", wide: true, cell: ({ at }) => <LocalTime at={at} /> },
];

function Entries() {
  const data = usePagedList("/api/audit");
  const [search] = useParam("q");
  const rows = (data.value?.items ?? []).filter(({ actor, method, path, status, subject = "", outcome }) =>
    matches(search, actor, method, path, String(status), subject, OUTCOMES[outcome].word),
  );
  return (
    <>
      <div class="filters">
        <SearchFilter label="Search by caller, request or result" />
      </div>
      <Loaded data={data}>
        {({ items }) =>
          rows.length > 0 ? (
            <Table label="Writes" columns={COLUMNS} rows={rows} rowKey={({ id }) => id} />
          ) : (
            <Empty
              title={items.length > 0 ? `No match in the latest ${items.length}` : "Nothing has been written yet"}
            />
          )
        }
      </Loaded>
      <ShowMore more={data.more} />
    </>
  );
}

export function AuditPage() {
  return (
    <SignedIn>
      <OpsPage title="Audit" summary="Every write and refused write, newest first, with who sent it.">
        <Entries />
      </OpsPage>
    </SignedIn>
  );
}
