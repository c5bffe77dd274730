import { componentPath, type PublicView } from "../report.ts";
import { dateFormat, formatUptime } from "./parts/format.ts";
import { PageLink, useView } from "./view.tsx";

const MONTHS_A_PAGE = 12;

export const uptimePages = (view: PublicView): number => Math.ceil(view.months().length / MONTHS_A_PAGE);

/** Each component's uptime in twelve calendar months. The newest is first, so that a phone shows it without scrolling. */
export function MonthlyUptime({ page }: { page: number }) {
  const view = useView();
  const { t } = view;
  const { timeZone } = view.page;
  const months = view
    .months()
    .toReversed()
    .slice((page - 1) * MONTHS_A_PAGE, page * MONTHS_A_PAGE);
  const uptimes = view.uptimeByMonth(months);
  return (
    <section>
      <h2 id="by-month">{t("history.uptime.title")}</h2>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll the table. */}
      <section class="card months" tabIndex={0} aria-labelledby="by-month">
        <table>
          <thead>
            <tr>
              <td />
              {months.map(({ month, start }) => (
                <th key={month} scope="col">
                  {dateFormat("shortMonth", timeZone, t.locale).format(start)} <small>{month.slice(0, 4)}</small>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {view.report.components.map(({ id, name, group }) => (
              <tr key={id}>
                <th scope="row">
                  <PageLink href={componentPath(id)}>{name}</PageLink> {group && <small>{group}</small>}
                </th>
                {uptimes.get(id)?.map((uptime, index) => (
                  <td key={months[index]?.month} class={uptime === undefined || uptime === 1 ? "quiet" : undefined}>
                    {uptime === undefined ? "–" : formatUptime(uptime, t.locale)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <small>{t("history.uptime.note", { zone: timeZone })}</small>
    </section>
  );
}
