import type { ComponentChildren } from "preact";
import { STATUS_TONES } from "./parts/tone.ts";
import { PageTime, useView } from "./view.tsx";

const Age = ({ at }: { at: string }) => (
  <p class="age">
    <span role="alert">
      <b class="when-offline" hidden>
        Cannot refresh.{" "}
      </b>
    </span>
    Updated <PageTime at={at} format="age" />
  </p>
);

/** What surrounds every public page. `data-refresh` tells the page's script how often to fetch the page again. */
export function Frame({ live, children }: { live: boolean; children: ComponentChildren }) {
  const { page, report, refresh } = useView();
  return (
    <div id="page" class={STATUS_TONES[report.status]} data-refresh={refresh}>
      {page.notice && <aside class="notice">{page.notice}</aside>}
      <header class="masthead">
        <a class="brand" href="/">
          {page.logo && <img src={page.logo} alt="" height="28" />}
          {page.title}
        </a>
        <nav aria-label="Site">
          <a href="/history">History</a>
          <a class="button" href="/#subscribe">
            Subscribe
          </a>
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
              <a href="/ops/">Operator sign-in</a>
            </li>
          </ul>
          <span>Powered by Fleetlamp</span>
        </div>
        {live && <Age at={report.updatedAt} />}
      </footer>
    </div>
  );
}
