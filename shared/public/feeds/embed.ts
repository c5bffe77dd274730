import { feedLinkFrom, type PublicView } from "../report.ts";

/**
 * Runs on other people's sites, at the address that Statuspage's embed has. It sets styles and text only through the DOM,
 * so it passes a strict Content Security Policy, and an incident's title can never become markup. A shadow root keeps
 * the site's own styles away from it.
 */
export const embedScript = (view: PublicView): string => `(() => {
  const source = new URL("${feedLinkFrom(view, "../api/v2/incidents/unresolved.json")}", document.currentScript.src);
  const COLOURS = { critical: "#dc3545", major: "#ed7020", minor: "#e3a008", none: "#3b7de9" };
  const CLOSED = "fleetlamp-closed " + source.host;
  let banner, shown, closed;
  try { closed = localStorage.getItem(CLOSED); } catch {}

  const element = (tag, cssText, properties) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.style.cssText = cssText;
    return made;
  };

  function show(incident) {
    const news = incident && [incident.id, incident.incident_updates[0]?.id].join();
    const content = incident && [news, incident.name, incident.impact].join();
    if (content === shown) return;
    shown = content;
    banner?.remove();
    if (!incident || news === closed) return;

    const box = element("div", "all:initial;position:fixed;z-index:2147483647;left:16px;bottom:16px;display:flex;" +
      "align-items:start;max-width:min(380px,100vw - 40px);border-radius:8px;background:#fff;color:#16191f;" +
      "font:600 15px/22px system-ui,sans-serif;box-shadow:0 2px 14px #0005;border-left:6px solid " + COLOURS[incident.impact]);
    box.setAttribute("role", "status");
    const link = element("a", "padding:12px 0 12px 14px;color:inherit;overflow-wrap:anywhere",
      { href: incident.shortlink + source.search, target: "_blank", rel: "noopener", textContent: incident.name });
    const close = element("button", "padding:12px 16px;border:0;background:none;color:inherit;font:inherit;cursor:pointer",
      { textContent: "\\u00d7", ariaLabel: ${JSON.stringify(view.t("feed.close"))} });
    close.onclick = () => {
      banner.remove();
      closed = news;
      try { localStorage.setItem(CLOSED, news); } catch {}
    };
    box.append(link, close);
    banner = document.createElement("fleetlamp-banner");
    banner.attachShadow({ mode: "open" }).append(box);
    (document.body ?? document.documentElement).append(banner);
  }

  async function check() {
    if (document.hidden) return;
    try {
      const { incidents } = await (await fetch(source, { credentials: "omit" })).json();
      const rank = ({ impact }) => Object.keys(COLOURS).indexOf(impact);
      show(incidents.sort((a, b) => rank(a) - rank(b))[0]);
    } catch {
      show(undefined);
    }
  }

  check();
  setInterval(check, 60000);
  document.addEventListener("visibilitychange", check);
})();
`;
