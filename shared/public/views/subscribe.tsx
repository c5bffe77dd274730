import { feedLinkFrom } from "../report.ts";
import { PageLink, useView } from "./view.tsx";

export function Subscribe() {
  const view = useView();
  const { t } = view;
  const [first] = view.report.components;
  const ways = [
    { name: "feed", path: "/feed.atom" },
    { name: "calendar", path: "/maintenance.ics" },
    { name: "json", path: "/api/v2/summary.json" },
    first && ({ name: "badge", path: `/badge/${encodeURIComponent(first.id)}.svg` } as const),
  ] as const;
  return (
    <section id="subscribe">
      <h2>{t("subscribe.title")}</h2>
      <ul class="ways">
        {view.page.offersEmail && (
          <li>
            <PageLink class="card" href="/subscribe">
              <b>{t("subscribe.email")}</b>
              <small>{t("subscribe.email.use")}</small>
            </PageLink>
          </li>
        )}
        {ways.map(
          (way) =>
            way && (
              <li key={way.name}>
                <a class="card" href={feedLinkFrom(view, way.path)}>
                  <b>{t(`subscribe.${way.name}`)}</b>
                  <small>{t(`subscribe.${way.name}.use`)}</small>
                </a>
              </li>
            ),
        )}
      </ul>
    </section>
  );
}
