import { useState } from "preact/hooks";
import type { AttentionItem, AttentionList, Unchecked } from "../../../shared/attention/model.ts";
import { ATTENTION_TITLES } from "../../../shared/attention/words.ts";
import { groupBy } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { Section } from "../kit/page.tsx";
import { Loaded } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { useData, useList } from "../kit/use-data.ts";
import { listed } from "../parts/words.ts";

const SHOWN_AT_FIRST = 6;
const NAMED_CLUSTERS = 5;

function Item({ item, showCluster }: { item: AttentionItem; showCluster: boolean }) {
  const { cluster, code, severity, message, link, since, stale } = item;
  const isCritical = severity === "critical";
  return (
    <li>
      <Badge tone={stale ? "muted" : isCritical ? "bad" : "warn"}>{isCritical ? "Critical" : "Warning"}</Badge>
      <div>
        <a href={link}>{message}</a>
        <small>
          {showCluster && `${cluster} · `}
          {ATTENTION_TITLES[code]} · began <Ago at={since} />
          {stale && " · as last seen"}
        </small>
      </div>
    </li>
  );
}

function NotChecked({ unchecked }: { unchecked: Unchecked[] }) {
  const lines = [...groupBy(unchecked, ({ reason }) => reason)].map(([reason, all]) => {
    const names = all.map(({ cluster }) => cluster);
    return `${names.length > NAMED_CLUSTERS ? plural(names.length, "cluster") : listed(names)} (${reason.charAt(0).toLowerCase()}${reason.slice(1)})`;
  });
  return lines.length > 0 ? <p class="quiet">Not fully checked: {lines.join("; ")}.</p> : null;
}

function AllItems({ cluster }: { cluster?: string }) {
  const data = useList("/api/attention", { cluster });
  return <Loaded data={data}>{({ items }) => <Items items={items} cluster={cluster} />}</Loaded>;
}

const Items = ({ items, cluster }: { items: AttentionItem[]; cluster?: string }) => (
  <ul class="card rows attention" aria-label="Needs attention">
    {items.map((item) => (
      <Item key={item.id} item={item} showCluster={cluster === undefined} />
    ))}
  </ul>
);

function Listing({ list: { items, total, unchecked }, cluster }: { list: AttentionList; cluster?: string }) {
  const [showsAll, setShowsAll] = useState(false);
  if (total === 0) return <NotChecked unchecked={unchecked} />;
  return (
    <Section title="Needs attention" summary={`${plural(total, "item")}, worst first.`}>
      {showsAll ? <AllItems cluster={cluster} /> : <Items items={items} cluster={cluster} />}
      {total > SHOWN_AT_FIRST && (
        <button type="button" class="button more" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show only the worst" : `Show all ${total}`}
        </button>
      )}
      <NotChecked unchecked={unchecked} />
    </Section>
  );
}

/** What needs attention in one cluster, or in the whole fleet. */
export function NeedsAttention({ cluster }: { cluster?: string }) {
  const data = useData("/api/attention", { cluster, limit: SHOWN_AT_FIRST });
  return <Loaded data={data}>{(list) => <Listing list={list} cluster={cluster} />}</Loaded>;
}
