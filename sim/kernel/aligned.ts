/** Pads each column to its longest cell, or to its least width. */
export function aligned(rows: string[][], gap: string, leastWidths: number[] = []): string[] {
  const widths = rows[0].map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column].length), leastWidths[column] ?? 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join(gap)
      .trimEnd(),
  );
}
