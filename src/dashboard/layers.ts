/** Lays a graph out in columns, each slice to the right of all that it waits for. */

export interface Spot {
  readonly column: number;
  /** The spot's vertical middle, in row heights. */
  y: number;
}

interface Cell extends Spot {
  /** The cell's height in rows: 1 for a slice, and less for a gap that lets an arrow cross a column. */
  readonly height: number;
  readonly before: Cell[];
  readonly after: Cell[];
}

export interface Layout {
  readonly spots: ReadonlyMap<string, Spot>;
  /** Each arrow is one spot in each column, from a blocker to the slice that waits for it. */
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
    // The recursion ends, because a plan with a cycle is never recorded.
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
  // Moving each column towards its neighbours, there and back, undoes most crossings and most bends.
  for (const column of columns) follow(column, "before", height);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of columns.toReversed()) follow(column, "after", height);
    for (const column of columns) follow(column, "before", height);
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

/** Puts each cell level with its neighbours on one side, as nearly as the other cells and the edges allow. */
function follow(column: Cell[], side: "before" | "after", height: number): void {
  for (const cell of column) cell.y = mean(cell[side].map(({ y }) => y)) ?? cell.y;
  column.sort((a, b) => a.y - b.y);
  const fromAbove = pushApart(column, ({ y }) => y, height);
  const fromBelow = pushApart(column.toReversed(), ({ y }) => height - y, height).toReversed();
  for (const [index, cell] of column.entries())
    cell.y = ((fromAbove[index] ?? 0) + height - (fromBelow[index] ?? 0)) / 2;
}

/** Where each cell's middle goes, if each yields to those before it and leaves room for those after. */
function pushApart(column: readonly Cell[], wanted: (cell: Cell) => number, height: number): number[] {
  let [edge, rest] = [0, heightOf(column)];
  return column.map((cell) => {
    const start = Math.min(Math.max(edge, wanted(cell) - cell.height / 2), height - rest);
    edge = start + cell.height;
    rest -= cell.height;
    return start + cell.height / 2;
  });
}

function mean(values: readonly number[]): number | undefined {
  return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : undefined;
}
