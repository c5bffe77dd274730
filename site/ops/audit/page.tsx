import type { AuditEntry } from "../../../shared/access/model.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { matches, SearchFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { useScope } from "../kit/session.ts";
import { Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { LocalTime } from "../kit/time.tsx";
import { usePagedList } from "../kit/use-data.ts";

const COLUMNS: Column<AuditEntry>[] = [
  {
    title: "Request",
    cell: ({ method, path }) => (
      <code>
        <b>{method}</b> {path}
      </code>
    ),
  },
  { title: "Token", width: "18%", cell: ({ actor }) => actor },
  {
    title: "Result",
    width: "16%",
    cell: ({ status }) => (
      <Badge tone={status < 400 ? "good" : "bad"}>
        {status < 400 ? "Done" : status < 500 ? "Refused" : "Failed"} · {status}
      </Badge>
    ),
  },
  { title: "Time", width: "20%", wide: true, cell: ({ at }) => <LocalTime at={at} /> },
];

function Entries() {
  const data = usePagedList("/api/audit");
  const [search] = useParam("q");
  const rows = (data.value?.items ?? []).filter(({ actor, method, path, status }) =>
    matches(search, actor, method, path, String(status)),
  );
  return (
    <>
      <div class="filters">
        <SearchFilter label="Search by token or request" />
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
  const isAdmin = useScope("admin");
  return (
    <SignedIn>
      <OpsPage title="Audit" summary="Every write, newest first, with the token that made it.">
        {isAdmin ? <Entries /> : <Empty title="Access denied">Sign in with a token that has the admin scope.</Empty>}
      </OpsPage>
    </SignedIn>
  );
}
