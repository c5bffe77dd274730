import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { sortBy } from "../../../shared/lib/collections.ts";
import { useParam } from "./filters.tsx";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Makes the column sortable. */
  sort?: (row: Row) => string | number;
  /** A CSS width. Give all but one column a width in a table that can be long. */
  width?: string;
  numeric?: boolean;
  /** On a phone, takes a whole line of the row's card. The first column always does. */
  wide?: boolean;
  /** If this returns text for a row, the text replaces this cell and all that follow. */
  instead?: (row: Row) => string | undefined;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
  /** Where the order is kept in the URL. Two sortable tables on a page need one each. */
  sortParam?: string;
}

function cellsOf<Row>(columns: Column<Row>[], row: Row) {
  const cut = columns.findIndex(({ instead }) => instead?.(row));
  const cells = (cut < 0 ? columns : columns.slice(0, cut)).map(({ title, cell, numeric, wide }) => (
    <td key={title} data-title={title} class={numeric ? "numeric" : wide ? "wide" : undefined}>
      {cell(row)}
    </td>
  ));
  return (
    <>
      {cells}
      {cut >= 0 && (
        <td class="wide quiet" colSpan={columns.length - cut}>
          {columns[cut]?.instead?.(row)}
        </td>
      )}
    </>
  );
}

const BLOCK_ROWS = 40;
const ESTIMATED_ROW_HEIGHT = 48;

/** Rows that are drawn only while they are near the screen, so that a table of thousands costs what a short one does. */
function Block<Row>({ columns, rows, rowKey, first }: Omit<TableProps<Row>, "label"> & { first: number }) {
  const body = useRef<HTMLTableSectionElement>(null);
  const [gap, setGap] = useState(first === 0 ? undefined : rows.length * ESTIMATED_ROW_HEIGHT);

  useEffect(() => {
    if (first === 0 || !body.current) return;
    const observer = new IntersectionObserver(
      (entries) => {
        for (const { isIntersecting, boundingClientRect, target } of entries) {
          setGap(isIntersecting || target.contains(document.activeElement) ? undefined : boundingClientRect.height);
        }
      },
      { rootMargin: "1200px" },
    );
    observer.observe(body.current);
    return () => observer.disconnect();
  }, [first]);

  return (
    <tbody ref={body}>
      {gap === undefined ? (
        rows.map((row, index) => (
          <tr key={rowKey(row)} aria-rowindex={first + index + 2}>
            {cellsOf(columns, row)}
          </tr>
        ))
      ) : (
        <tr class="gap" style={{ height: `${gap}px` }} />
      )}
    </tbody>
  );
}

/** On a phone, each row becomes a card. Rows keep the order given until the reader sorts them. */
export function Table<Row>({ label, columns, rows, rowKey, sortParam = "sort" }: TableProps<Row>) {
  const [order, setOrder] = useParam(sortParam);
  const sorted = useMemo(() => {
    const key = columns.find(({ title }) => order === title || order === `-${title}`)?.sort;
    if (!key) return rows;
    return order.startsWith("-") ? sortBy(rows, key).reverse() : sortBy(rows, key);
  }, [rows, order]);
  const firsts = Array.from({ length: Math.ceil(rows.length / BLOCK_ROWS) }, (_, index) => index * BLOCK_ROWS);

  return (
    <div class="card table">
      <table aria-label={label} aria-rowcount={rows.length + 1} class={firsts.length > 1 ? "long" : undefined}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map(({ title, sort, width, numeric }) => (
              <th
                key={title}
                scope="col"
                style={{ width }}
                class={numeric ? "numeric" : undefined}
                aria-sort={order === title ? "ascending" : order === `-${title}` ? "descending" : undefined}
              >
                {sort ? (
                  <button
                    type="button"
                    onClick={() => setOrder(order === title ? `-${title}` : order === `-${title}` ? "" : title)}
                  >
                    {title}
                  </button>
                ) : (
                  title
                )}
              </th>
            ))}
          </tr>
        </thead>
        {firsts.map((first) => (
          <Block
            key={first}
            first={first}
            columns={columns}
            rowKey={rowKey}
            rows={sorted.slice(first, first + BLOCK_ROWS)}
          />
        ))}
      </table>
    </div>
  );
}
