import { signal } from "@preact/signals";
import type { ComponentChildren, FunctionComponent } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useParam } from "../kit/filters.tsx";
import { OpsPage } from "../kit/page.tsx";

const answer = signal<string>();

/** Puts a view's answer in the first line of the page around it. */
export function Answer({ children }: { children: string }) {
  useLayoutEffect(() => {
    answer.value = children;
    return () => {
      answer.value = undefined;
    };
  }, [children]);
  return null;
}

const CurrentAnswer = () => <>{answer.value}</>;

/** A page whose first line is the `Answer` of whichever view it shows. */
export const AnsweredPage = (props: Omit<Parameters<typeof OpsPage>[0], "summary">) => (
  <OpsPage {...props} summary={<CurrentAnswer />} />
);

export interface View<Props> {
  /** Its `view` in the URL. The first view has none. */
  id: string;
  label: string;
  Content: FunctionComponent<Props>;
}

interface ViewsProps<Props> {
  views: View<Props>[];
  link: (view: string) => string;
  props: Props;
}

/** Real links, so that each view has its own place in the browser's history. */
export function Views<Props extends object>({ views, link, props }: ViewsProps<Props>): ComponentChildren {
  const [wanted] = useParam("view");
  const current = views.find(({ id }) => id === wanted) ?? views[0];
  return (
    <>
      <nav class="views" aria-label="Views">
        {views.map(({ id, label }) => (
          <a key={id} href={link(id)} aria-current={id === current?.id ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      {current && <current.Content {...props} />}
    </>
  );
}
