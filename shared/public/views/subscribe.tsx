import { useView } from "./view.tsx";

export function Subscribe() {
  const [first] = useView().report.components;
  const ways = [
    { name: "Atom feed", path: "/feed.atom", use: "For a feed reader, Slack or Teams" },
    { name: "Calendar", path: "/maintenance.ics", use: "Maintenance, beside your own plans" },
    { name: "JSON", path: "/api/v2/summary.json", use: "For tools that read Statuspage" },
    first && { name: "Badge", path: `/badge/${encodeURIComponent(first.id)}.svg`, use: "A live status for a README" },
  ];
  return (
    <section id="subscribe">
      <h2>Subscribe</h2>
      <ul class="ways">
        {ways.map(
          (way) =>
            way && (
              <li key={way.name}>
                <a class="card" href={way.path}>
                  <b>{way.name}</b>
                  <small>{way.use}</small>
                </a>
              </li>
            ),
        )}
      </ul>
    </section>
  );
}
