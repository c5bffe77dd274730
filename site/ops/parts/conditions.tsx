import { Section } from "../kit/page.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { Ago } from "../kit/time.tsx";

interface Condition {
  type: string;
  status?: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

/** A time that a controller wrote, which may be missing or malformed. */
export const Since = ({ at }: { at?: string }) => (at && !Number.isNaN(Date.parse(at)) ? <Ago at={at} /> : at || null);

const COLUMNS: Column<Condition>[] = [
  { title: "Condition", width: "24%", cell: ({ type }) => <b>{type}</b> },
  { title: "Status", width: "12%", cell: ({ status }) => status },
  {
    title: "Changed",
    width: "16%",
    cell: ({ lastTransitionTime }) => lastTransitionTime && <Since at={lastTransitionTime} />,
  },
  {
    title: "Reason",
    wide: true,
    cell: ({ reason, message }) => (
      <>
        {reason}
        {message && <small>{message}</small>}
      </>
    ),
  },
];

export const ConditionsTable = ({ conditions = [] }: { conditions?: Condition[] }) =>
  conditions.length === 0 ? null : (
    <Section title="Conditions">
      <Table label="Conditions" columns={COLUMNS} rows={conditions} rowKey={({ type }) => type} />
    </Section>
  );
