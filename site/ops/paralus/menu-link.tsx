import { MenuLink, type MenuLinkProps } from "../kit/menu-link.tsx";
import { useScope } from "../kit/session.ts";
import { useData } from "../kit/use-data.ts";

function IfConfigured(link: MenuLinkProps) {
  const { value } = useData("/api/paralus/projects");
  return value?.projects.length ? <MenuLink {...link} /> : null;
}

/** The menu is built before any config is known, so the browser decides whether to show this entry. */
export const ParalusMenuLink = (link: MenuLinkProps) => (useScope("read") ? <IfConfigured {...link} /> : null);
