import { useEffect, useRef, useState } from "preact/hooks";
import { HOUR } from "../../../shared/lib/time.ts";
import { startOfHour, type TargetResponseTimes } from "../../../shared/status/response-times.ts";
import { Key } from "../kit/figures.tsx";
import { Loaded } from "../kit/states.tsx";
import { formatTime } from "../kit/time.tsx";
import { TimePlot } from "../kit/time-plot.tsx";
import { useList } from "../kit/use-data.ts";
import { PeriodFilter, useDays } from "../parts/period.tsx";

const PERIODS = { choices: [1, 7, 30], usual: 1 };

const formatMs = (ms: number | undefined) => (ms === undefined ? "–" : `${ms.toLocaleString("en")} ms`);

function TargetChart({ series: { target, hours }, days }: { series: TargetResponseTimes; days: number }) {
  const [pointed, setPointed] = useState<number>();
  const byStart = new Map(hours.map((hour) => [Date.parse(hour.start), hour]));
  const last = Math.max(startOfHour(Date.now()), ...byStart.keys());
  const times = Array.from({ length: days * 24 }, (_, index) => last - (days * 24 - 1 - index) * HOUR);
  const valuesOf = (field: "meanMs" | "maxMs") => times.map((time) => byStart.get(time)?.[field] ?? null);
  const shownAt = times[pointed ?? -1] ?? Math.max(...byStart.keys());
  const shown = byStart.get(shownAt);
  return (
    <figure class="card padded chart">
      <figcaption class="spread">
        <b>{target}</b>
        <small>The hour from {formatTime(shownAt)}</small>
      </figcaption>
      <TimePlot
        label={`Response times of ${target}, hour by hour`}
        times={times}
        lines={[
          { colour: "--accent", width: 2, filled: true, values: valuesOf("meanMs") },
          { colour: "--ink-soft", width: 1.5, values: valuesOf("maxMs") },
        ]}
        hourly={days === 1}
        formatValue={formatMs}
        onPoint={setPointed}
      />
      <dl class="keys">
        <Key swatch="line requests-line" label="Mean">
          {formatMs(shown?.meanMs)}
        </Key>
        <Key swatch="line allocatable-line" label="Slowest">
          {formatMs(shown?.maxMs)}
        </Key>
      </dl>
    </figure>
  );
}

function Charts({ id }: { id: string }) {
  const days = useDays(PERIODS);
  const data = useList("/api/components/{id}/response-times", { id, days });
  return (
    <>
      <div class="spread">
        <b>Response times</b>
        <PeriodFilter periods={PERIODS} />
      </div>
      <Loaded data={data}>
        {({ items }) =>
          items.length > 0 ? (
            <div class="charts">
              {items.map((series) => (
                <TargetChart key={series.target} series={series} days={days} />
              ))}
            </div>
          ) : (
            <p class="quiet">No check has passed in this period, so there is nothing to draw.</p>
          )
        }
      </Loaded>
    </>
  );
}

/** Loads once it is scrolled to, because in a large outage hundreds of components are unfolded at once. */
export function ResponseTimeCharts({ id }: { id: string }) {
  const box = useRef<HTMLDivElement>(null);
  const [reached, setReached] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setReached(true),
      { rootMargin: "100% 0px" },
    );
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box} class="stack">
      {reached && <Charts id={id} />}
    </div>
  );
}
