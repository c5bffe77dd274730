/** The events that are folded together: one subject's, in one cluster or in all. */
export type FoldScope = { subject: string; cluster?: string };

/** The clusters of a scope that have rows in a table. It jumps through the index, and so reads one row for each. */
export function clustersInScope(sql: SqlStorage, table: string, { subject, cluster }: FoldScope): string[] {
  if (cluster !== undefined) return [cluster];
  const first = (comparison: string, after: string) => {
    const query = `SELECT min(cluster) AS name FROM ${table} WHERE subject = ? AND cluster ${comparison} ?`;
    return sql.exec<{ name: string | null }>(query, subject, after).one().name;
  };
  const names: string[] = [];
  for (let name = first(">=", ""); name !== null; name = first(">", name)) names.push(name);
  return names;
}
