import type { ComponentChildren } from "preact";
import { useScope } from "../kit/session.ts";
import { useData } from "../kit/use-data.ts";

function IfConfigured({ children }: { children: ComponentChildren }) {
  const { value } = useData("/api/paralus/projects");
  return value?.projects.length ? <>{children}</> : null;
}

/** The menu is built before any config is known, so the browser decides whether to show this entry. */
export const ParalusMenuEntry = ({ children }: { children?: ComponentChildren }) =>
  useScope("read") ? <IfConfigured>{children}</IfConfigured> : null;
