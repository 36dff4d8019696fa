/** Lays a graph out in columns, each slice to the right of all that it waits for. */

export interface Spot {
  readonly column: number;
  /** Where its middle is, in heights of a row. */
  y: number;
}

interface Cell extends Spot {
  /** A slice, or a gap that lets one arrow cross a column. */
  readonly height: number;
  readonly before: Cell[];
  readonly after: Cell[];
}

export interface Layout {
  readonly spots: ReadonlyMap<string, Spot>;
  /** One spot in each column, from a blocker to the slice that waits for it. */
  readonly arrows: readonly (readonly Spot[])[];
  readonly columns: number;
  readonly height: number;
}

const GAP_HEIGHT = 0.3;
const SWEEPS = 4;

export function layOut(blockers: ReadonlyMap<string, readonly string[]>): Layout {
  const columns: Cell[][] = [];
  const spots = new Map<string, Cell>();
  const arrows: Cell[][] = [];
  /** All the arrows into one slice share their gaps, or thirty slices would need hundreds. */
  const gaps = new Map<string, Cell>();

  function addCell(column: number, height: number): Cell {
    const cell = { column, y: 0, height, before: [], after: [] };
    (columns[column] ??= []).push(cell);
    return cell;
  }

  function place(id: string): Cell {
    const known = spots.get(id);
    if (known) return known;
    // A plan with a cycle is never recorded.
    const sources = (blockers.get(id) ?? []).map(place);
    const cell = addCell(Math.max(-1, ...sources.map(({ column }) => column)) + 1, 1);
    spots.set(id, cell);
    for (const source of sources) {
      const arrow = [source];
      for (let column = source.column + 1; column < cell.column; column++) {
        const gap = gaps.get(`${id}/${column}`) ?? addCell(column, GAP_HEIGHT);
        gaps.set(`${id}/${column}`, gap);
        arrow.push(gap);
      }
      arrows.push([...arrow, cell]);
      [...arrow, cell].reduce(link);
    }
    return cell;
  }

  for (const id of blockers.keys()) place(id);
  const height = Math.max(0, ...columns.map(heightOf));
  for (const column of columns) stack(column, height);
  // Sorting each column by where its neighbours are, there and back, undoes most crossings.
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of columns.toReversed()) stack(sortBy(column, "after"), height);
    for (const column of columns) stack(sortBy(column, "before"), height);
  }
  return { spots, arrows, columns: columns.length, height };
}

function link(from: Cell, to: Cell): Cell {
  if (!from.after.includes(to)) {
    from.after.push(to);
    to.before.push(from);
  }
  return to;
}

function heightOf(column: readonly Cell[]): number {
  return column.reduce((sum, { height }) => sum + height, 0);
}

function sortBy(column: Cell[], side: "before" | "after"): Cell[] {
  const pull = (cell: Cell): number =>
    cell[side].length === 0 ? cell.y : cell[side].reduce((sum, { y }) => sum + y, 0) / cell[side].length;
  return column.sort((a, b) => pull(a) - pull(b));
}

/** Centres the column's cells, in their order. */
function stack(column: readonly Cell[], height: number): void {
  let top = (height - heightOf(column)) / 2;
  for (const cell of column) {
    cell.y = top + cell.height / 2;
    top += cell.height;
  }
}
