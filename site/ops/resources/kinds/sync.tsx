import type { ComponentChildren } from "preact";
import { Badge } from "../../../../shared/public/views/parts/badge.tsx";
import type { ArgoApplicationDetail } from "../../../../shared/resources/argo/application.ts";
import type { HelmReleaseDetail } from "../../../../shared/resources/flux/helm-release.ts";
import type { KustomizationDetail } from "../../../../shared/resources/flux/kustomization.ts";
import { Section } from "../../kit/page.tsx";
import { withQuery } from "../../kit/request.ts";
import { type Column, Table } from "../../kit/table.tsx";
import { Since } from "../../parts/conditions.tsx";
import { fullName } from "../../parts/links.tsx";
import { dotted, shortRevision } from "../../parts/words.ts";
import type { KindView, KindViewProps } from "./view.ts";

const Revision = ({ of }: { of?: string }) => (of ? <code title={of}>{shortRevision(of)}</code> : null);

function SyncBadge({ status }: { status?: string }) {
  if (status === "Synced") return <Badge tone="good">Synced</Badge>;
  return status === "OutOfSync" ? <Badge tone="warn">Out of sync</Badge> : <Badge tone="muted">Sync unknown</Badge>;
}

const History = ({ subject, children }: KindViewProps<unknown> & { children?: ComponentChildren }) => (
  <>
    <div class="actions">
      <a class="button" href={withQuery("/ops/deployments", { application: subject.name, days: 90 })}>
        Its deployments
      </a>
    </div>
    {children}
  </>
);

const MANAGED_COLUMNS: Column<ArgoApplicationDetail["resources"][number]>[] = [
  { title: "Name", cell: fullName },
  { title: "Kind", width: "24%", cell: ({ kind }) => kind },
  {
    title: "Sync",
    width: "24%",
    cell: ({ sync, requiresPruning }) =>
      requiresPruning ? <Badge tone="warn">To be pruned</Badge> : <SyncBadge status={sync} />,
  },
];

export const argoApplicationView: KindView<ArgoApplicationDetail> = {
  caution: ({ sync }) => (sync.status === "OutOfSync" ? "out of sync" : undefined),
  Summary: ({ detail: { sync, destination, operation, syncPolicy } }) => (
    <div class="lines">
      <p>
        <SyncBadge status={sync.status} /> <Revision of={sync.revisions.join(", ")} /> to{" "}
        {destination.name ?? destination.server}
      </p>
      <small>
        {syncPolicy?.automated && syncPolicy.automated.enabled !== false ? "Syncs by itself" : "Synced by hand"}
        {operation?.phase && (
          <>
            {` · last sync: ${operation.phase.toLowerCase()}, `}
            <Since at={operation.finishedAt ?? operation.startedAt} />
          </>
        )}
      </small>
      {operation?.phase !== "Succeeded" && operation?.message && <small>{operation.message}</small>}
    </div>
  ),
  More: (props) => (
    <History {...props}>
      {props.detail.resources.length > 0 && (
        <Section title="What it manages" summary="As Argo CD reports it.">
          <Table
            label="Managed resources"
            columns={MANAGED_COLUMNS}
            rows={props.detail.resources}
            rowKey={(ref) => `${ref.group}/${ref.kind}/${fullName(ref)}`}
          />
        </Section>
      )}
    </History>
  ),
};

function Reconciled({ detail, from }: { detail: KustomizationDetail | HelmReleaseDetail; from?: string }) {
  const { appliedRevision, attemptedRevision, source, interval, suspended } = detail;
  return (
    <div class="lines">
      <p>
        {appliedRevision ? "Applied " : "Nothing applied yet"}
        <Revision of={appliedRevision} />
        {attemptedRevision && attemptedRevision !== appliedRevision && (
          <>
            , last tried <Revision of={attemptedRevision} />
          </>
        )}
      </p>
      <small>
        {dotted(
          from,
          source && `from ${source.kind} ${source.name}`,
          suspended ? "suspended" : interval && `every ${interval}`,
        )}
      </small>
    </div>
  );
}

export const kustomizationView: KindView<KustomizationDetail> = {
  Summary: ({ detail }) => <Reconciled detail={detail} from={detail.path} />,
  More: History,
};

export const helmReleaseView: KindView<HelmReleaseDetail> = {
  Summary: ({ detail }) => (
    <Reconciled detail={detail} from={detail.chart && `Chart ${detail.chart} ${detail.chartVersion ?? ""}`} />
  ),
  More: History,
};
