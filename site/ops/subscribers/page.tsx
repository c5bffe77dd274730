import { humanize, plural } from "../../../shared/lib/text.ts";
import type { MailingReport, SubscriberSummary } from "../../../shared/subscribers/model.ts";
import { Stat } from "../kit/figures.tsx";
import { OpsPage, Section, SignedIn } from "../kit/page.tsx";
import { useScope } from "../kit/session.ts";
import { Callout, Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { Ago, LocalTime } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { People } from "./people.tsx";

const counted = (title: string, key: "sent" | "waiting" | "suspended" | "dropped"): Column<MailingReport> => ({
  title,
  width: "11%",
  numeric: true,
  cell: (mailing) => mailing[key].toLocaleString("en"),
});

const COLUMNS: Column<MailingReport>[] = [
  {
    title: "Message",
    cell: ({ title, type }) => (
      <>
        {title}
        <div class="quiet">{humanize(type.replace(".", " "))}</div>
      </>
    ),
  },
  { title: "Time", width: "18%", wide: true, cell: ({ at }) => <LocalTime at={at} /> },
  counted("Sent", "sent"),
  counted("Waiting", "waiting"),
  counted("Bounced", "suspended"),
  counted("Dropped", "dropped"),
];

function summaryInWords({ enabled, active, waiting }: SubscriberSummary): string {
  if (!enabled) return "Email is off, so nobody is mailed.";
  const queue = waiting === 0 ? "Nothing is waiting" : `${plural(waiting, "message is", "messages are")} waiting`;
  return `${plural(active, "person gets", "people get")} updates by email. ${queue} to be sent.`;
}

function Trouble({ enabled, waiting, failures, lastError, nextAttemptAt }: SubscriberSummary) {
  if (!enabled) {
    return (
      <Callout tone="info">
        Add <code>email</code> and <code>url</code> to <code>fleetlamp.yaml</code>, and visitors can subscribe.
      </Callout>
    );
  }
  if (waiting === 0 || !lastError || (failures === 0 && !nextAttemptAt)) return null;
  return (
    <Callout tone={failures > 0 ? "bad" : "warn"} title={failures > 0 ? "Sending is failing." : "Some must wait."}>
      The last error, <Ago at={lastError.at} />: {lastError.message}
      {nextAttemptAt && (
        <div>
          Next attempt: <LocalTime at={nextAttemptAt} />
        </div>
      )}
    </Callout>
  );
}

function Queue(summary: SubscriberSummary) {
  const { active, unconfirmed, suspended, waiting, lastSentAt, mailings } = summary;
  const lastSent = lastSentAt && (
    <>
      Last sent <Ago at={lastSentAt} />
    </>
  );
  return (
    <>
      <Trouble {...summary} />
      <dl class="stats">
        <Stat label="Active">{active.toLocaleString("en")}</Stat>
        <Stat label="Unconfirmed" detail="Forgotten after two days">
          {unconfirmed.toLocaleString("en")}
        </Stat>
        <Stat label="Suspended" detail="Refused by the mail server">
          {suspended.toLocaleString("en")}
        </Stat>
        <Stat label="Messages waiting" detail={lastSent}>
          {waiting.toLocaleString("en")}
        </Stat>
      </dl>
      <Section title="Mailings" summary="A message is dropped if a newer one replaces it, or its incident is deleted.">
        {mailings.length > 0 ? (
          <Table label="Mailings" columns={COLUMNS} rows={mailings} rowKey={({ id }) => id} />
        ) : (
          <Empty title="Nothing has been mailed yet" />
        )}
      </Section>
    </>
  );
}

function Subscribers() {
  const data = useData("/api/subscribers/summary");
  const isAdmin = useScope("admin");
  return (
    <OpsPage title="Subscribers" summary={data.value && summaryInWords(data.value)}>
      <Loaded data={data}>{(summary) => <Queue {...summary} />}</Loaded>
      {isAdmin && <People />}
    </OpsPage>
  );
}

export function SubscribersPage() {
  return (
    <SignedIn>
      <Subscribers />
    </SignedIn>
  );
}
