import type { ComponentChildren } from "preact";
import type { Translator } from "../../languages/translator.ts";
import { LanguageSwitch } from "./language-switch.tsx";
import { STATUS_TONES } from "./parts/tone.ts";
import { PageLink, PageTime, useView } from "./view.tsx";

function Age({ at }: { at: string }) {
  const { t } = useView();
  return (
    <p class="age">
      <span role="alert">
        <b class="when-offline" hidden>
          {t("page.sentence", { text: t("page.cannotRefresh") })}{" "}
        </b>
      </span>
      {t.rich("page.updated", { time: <PageTime at={at} format="age" /> })}
    </p>
  );
}

/** What the page's script has to say. The catalogues stay on the server, so the page carries these few words. */
const scriptWords = (t: Translator) => ({
  "data-locale": t.locale,
  "data-cannot-refresh": t("page.cannotRefresh"),
  "data-open-day": t("uptime.openDay"),
  "data-bar-label": t("uptime.bar", { name: "{name}" }),
});

/** What surrounds every public page. `data-refresh` tells the page's script how often to fetch the page again. */
export function Frame({ live, children }: { live: boolean; children: ComponentChildren }) {
  const { page, report, refresh, t } = useView();
  return (
    <div id="page" class={STATUS_TONES[report.status]} data-refresh={refresh} {...scriptWords(t)}>
      {page.notice && <aside class="notice">{page.notice}</aside>}
      <header class="masthead">
        <PageLink class="brand" href="/">
          {page.logo && <img src={page.logo} alt="" height="28" />}
          {page.title}
        </PageLink>
        <nav aria-label={t("page.navigation")}>
          <LanguageSwitch />
          <PageLink href="/history">{t("history.title")}</PageLink>
          <PageLink class="button" href="/#subscribe">
            {t("subscribe.title")}
          </PageLink>
        </nav>
      </header>
      <main>{children}</main>
      <footer class="colophon">
        {page.description && <p>{page.description}</p>}
        <div class="spread">
          <ul>
            {page.links.map(({ title, url }) => (
              <li key={url}>
                <a href={url}>{title}</a>
              </li>
            ))}
            <li>
              <a href="/ops/">{t("page.signIn")}</a>
            </li>
          </ul>
          <span>{t("page.poweredBy")}</span>
        </div>
        {live && <Age at={report.updatedAt} />}
      </footer>
    </div>
  );
}
