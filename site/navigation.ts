import { hasScope, type Principal } from "../shared/access/principal.ts";
import type { Scope } from "../shared/config/schema.ts";

export interface MenuEntry {
  title: string;
  href: string;
  /** A path on a 16 px grid. */
  icon: string;
  /** Any one of these opens the page. By default it needs `read`, and with an empty list it needs nothing. */
  scopes?: Scope[];
}

export const mayOpen = ({ scopes = ["read"] }: MenuEntry, caller: Principal | undefined): boolean =>
  scopes.length === 0 || scopes.some((scope) => caller && hasScope(caller, scope));

export const isHere = ({ href }: MenuEntry, path: string): boolean =>
  href.replace(/\/$/, "") === path.replace(/\/$/, "");

/** The operator pages, in groups. */
export const NAVIGATION: { title: string; links: MenuEntry[] }[] = [
  {
    title: "Clusters",
    links: [
      { title: "Fleet", href: "/ops/", icon: "M2 2.5h12V7H2zM2 9h12v4.5H2zM4.5 4.75h.01m-.01 6.5h.01" },
      { title: "Capacity", href: "/ops/cluster", icon: "M3.2 13a6.2 6.2 0 1 1 9.6 0M8 9.5l2.5-3" },
      { title: "Fit", href: "/ops/fit", icon: "M2 2h5v5H2zm0 7h5v5H2zm7 0h5v5H9zm2.5-7v5M9 4.5h5" },
      { title: "Scenarios", href: "/ops/scenarios", icon: "M8 14V9L3 3m5 6 5-6M3 6.5V3h3.5m3 0H13v3.5" },
      { title: "Resources", href: "/ops/resources", icon: "M8 1.5 14 5v6l-6 3.5L2 11V5zM2 5l6 3.2L14 5M8 8.2v6.3" },
      { title: "Applications", href: "/ops/applications", icon: "m8 2 6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3" },
      { title: "Deployments", href: "/ops/deployments", icon: "M8 11V2M4.5 5.5 8 2l3.5 3.5M2 10.5V14h12v-3.5" },
    ],
  },
  {
    title: "Status",
    links: [
      { title: "Components", href: "/ops/components", scopes: ["read", "incidents"], icon: "M1.5 8h3l2-5 3 10 2-5h3" },
      { title: "Alerts", href: "/ops/alerts", icon: "M2.5 11.5h11L12 9V6a4 4 0 0 0-8 0v3zm4 2.5h3" },
      {
        title: "Incidents",
        href: "/ops/incidents",
        scopes: ["read", "incidents"],
        icon: "m8 2 6.5 11.5h-13zm0 4.5V9m0 2.3v.01",
      },
      {
        title: "Maintenance",
        href: "/ops/maintenance",
        scopes: ["read", "incidents"],
        icon: "M2 3.5h12V14H2zM2 7h12M5 2v3m6-3v3",
      },
      { title: "Subscribers", href: "/ops/subscribers", icon: "M1.5 3.5h13v9h-13zm0 .5L8 9l6.5-5" },
      {
        title: "Objectives",
        href: "/ops/objectives",
        icon: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zm0 3.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
      },
      { title: "Public page", href: "/", scopes: [], icon: "M6.5 3h-4v10.5H13v-4M9.5 2H14v4.5M14 2 7.5 8.5" },
    ],
  },
  {
    title: "Instance",
    links: [
      { title: "Audit", href: "/ops/audit", scopes: ["admin"], icon: "M3 1.5h10v13H3zM5.5 5h5m-5 3h5m-5 3h3" },
      {
        title: "Sessions",
        href: "/ops/sessions",
        scopes: ["admin"],
        icon: "M8 2a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM2.5 14a5.5 4 0 0 1 11 0",
      },
      { title: "API", href: "/ops/api", scopes: [], icon: "M5 4.5 1.5 8 5 11.5m6-7L14.5 8 11 11.5" },
      // Last, so that no other entry moves when it appears.
      {
        title: "Paralus",
        href: "/ops/paralus",
        scopes: ["read", "paralus"],
        icon: "m8 1.5 5.5 2V8c0 3-2.2 5.3-5.5 6.5C4.7 13.3 2.5 11 2.5 8V3.5z",
      },
    ],
  },
];
