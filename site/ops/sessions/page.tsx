import type { OpenSession } from "../../../shared/access/sessions.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { ConfirmButton } from "../kit/confirm.tsx";
import { matches, SearchFilter, useParam } from "../kit/filters.tsx";
import { Check, type FormValues } from "../kit/form.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { request, toRequestError } from "../kit/request.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { LocalTime } from "../kit/time.tsx";
import { useList } from "../kit/use-data.ts";

/** The admin's own session ends last, because the others cannot be ended without it. */
async function endSessions(sessions: OpenSession[]) {
  for (const { id } of [...sessions].sort((a, b) => Number(a.current) - Number(b.current))) {
    await request("DELETE", "/api/sessions/{id}", { id }).catch((error) => {
      if (toRequestError(error).status !== 404) throw error;
    });
  }
}

function End({ session, all }: { session: OpenSession; all: OpenSession[] }) {
  const { name, kind, current } = session;
  const theirs = all.filter((each) => each.name === name && each.kind === kind);
  const chosen = ({ checked }: FormValues) => (checked("all") ? theirs : [session]);
  return (
    <ConfirmButton
      label="End"
      title={`End the session of ${name}`}
      submit="End session"
      danger
      onConfirm={(fields) => endSessions(chosen(fields))}
    >
      <p>
        {current ? "You are" : "That browser is"} signed out at once.{" "}
        {kind === "person"
          ? "To keep someone out, also remove their account or group at your identity provider."
          : "The token itself goes on working until you change its secret."}
      </p>
      {theirs.length > 1 && <Check name="all" label={`End all ${theirs.length} sessions of ${name}`} />}
    </ConfirmButton>
  );
}

const columnsFor = (all: OpenSession[]): Column<OpenSession>[] => [
  {
    title: "Who",
    sort: ({ name }) => name,
    cell: ({ name, kind, current }) => (
      <>
        {name} {kind === "token" && <Badge>Token</Badge>} {current && <Badge tone="info">This browser</Badge>}
      </>
    ),
  },
  { title: "Scopes", width: "18%", cell: ({ scopes }) => scopes.join(", ") || "None" },
  { title: "Signed in", width: "18%", cell: ({ startedAt }) => <LocalTime at={startedAt} /> },
  { title: "Expires", width: "18%", cell: ({ expiresAt }) => <LocalTime at={expiresAt} /> },
  { title: "Action", width: "10%", cell: (session) => <End session={session} all={all} /> },
];

function Sessions() {
  const data = useList("/api/sessions");
  const [search] = useParam("q");
  const all = data.value?.items ?? [];
  const rows = all.filter(({ name, kind, scopes }) => matches(search, name, kind, ...scopes));
  return (
    <OpsPage title="Sessions" summary={data.value && `${plural(all.length, "browser is", "browsers are")} signed in.`}>
      <div class="filters">
        <SearchFilter label="Search by name or scope" />
      </div>
      <Loaded data={data}>
        {() =>
          rows.length > 0 ? (
            <Table label="Sessions" columns={columnsFor(all)} rows={rows} rowKey={({ id }) => id} />
          ) : (
            <Empty title="No session matches" />
          )
        }
      </Loaded>
    </OpsPage>
  );
}

export const SessionsPage = () => (
  <SignedIn>
    <Sessions />
  </SignedIn>
);
