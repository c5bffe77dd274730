import { useEffect } from "preact/hooks";
import { isHere, type MenuEntry, mayOpen, NAVIGATION } from "../../navigation.ts";
import { access, watchSession } from "./session.ts";
import { AccountMenu } from "./sign-in.tsx";
import { useData } from "./use-data.ts";

const Entry = (entry: MenuEntry) => (
  <li>
    <a href={entry.href} aria-current={isHere(entry, location.pathname) ? "page" : undefined}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={entry.icon} />
      </svg>
      {entry.title}
    </a>
  </li>
);

function ParalusEntry(entry: MenuEntry) {
  const { value } = useData("/api/paralus/projects");
  return value?.projects.length ? <Entry {...entry} /> : null;
}

/** The pages that the caller may open. The site is built before any caller or config is known, so the browser decides. */
export function Menu() {
  useEffect(watchSession, []);
  const current = access.value;
  if (current.state === "checking") return null;
  const caller = "session" in current ? current.session : undefined;
  const groups = NAVIGATION.map(({ title, links }) => ({
    title,
    links: links.filter((link) => mayOpen(link, caller)),
  }));
  return (
    <>
      {groups
        .filter(({ links }) => links.length > 0)
        .map(({ title, links }) => (
          <div key={title}>
            <p>{title}</p>
            <ul aria-label={title}>
              {links.map((link) =>
                link.href === "/ops/paralus" ? (
                  <ParalusEntry key={link.href} {...link} />
                ) : (
                  <Entry key={link.href} {...link} />
                ),
              )}
            </ul>
          </div>
        ))}
      <AccountMenu />
    </>
  );
}
