import { html } from "hono/html";
import { LANDING } from "../../core/ledger/names.ts";
import { count } from "../../core/messages/format.ts";
import { directBlockers, type SliceView } from "../../core/view/slices.ts";
import { SLICE_STATES } from "../../core/view/words.ts";
import { type Layout, layOut, type Spot } from "../layers.ts";
import { type Html, SLICE_TONES } from "./parts.ts";

interface Size {
  readonly width: number;
  readonly height: number;
  /** The gap between columns. `down` is the gap between rows. */
  readonly across: number;
  readonly down: number;
}

const CARD: Size = { width: 228, height: 76, across: 56, down: 12 };
const CHIP: Size = { width: 62, height: 26, across: 44, down: 12 };
const MOST_CARDS = { columns: 4, rows: 5 };
const MARGIN = 2;

/** Small plans get cards with titles. Large plans and phones get chips, and the table below has the titles. */
export function sliceGraph(slices: readonly SliceView[]): Html {
  const live = slices.filter(({ state, isLeftOut }) => state !== "dropped" && !isLeftOut);
  if (live.length < 2) return html``;
  const layout = layOut(directBlockers(live));
  const fitsCards = layout.columns <= MOST_CARDS.columns && layout.height <= MOST_CARDS.rows;
  return html`<div class="graph" role="group" aria-label="Slice graph" tabindex="0">
    ${fitsCards && drawing("cards", CARD, layout, live)}${drawing("chips", CHIP, layout, live)}
  </div>`;
}

function drawing(kind: "cards" | "chips", size: Size, layout: Layout, slices: readonly SliceView[]): Html {
  const left = ({ column }: Spot): number => MARGIN + column * (size.width + size.across);
  const middle = ({ y }: Spot): number => Math.round(MARGIN + y * (size.height + size.down) - size.down / 2);
  const width = left({ column: layout.columns, y: 0 }) - size.across + MARGIN;
  const height = Math.ceil(layout.height * (size.height + size.down) - size.down) + 2 * MARGIN;

  const arrows = layout.arrows.map((spots) =>
    spots
      .map((spot, index) => {
        const [x, y, previous] = [left(spot), middle(spot), spots[index - 1]];
        if (!previous) return `M${x + size.width} ${y}`;
        const bend = x - size.across / 2;
        const onwards = index < spots.length - 1 ? `h${size.width + 6}` : "h5m-4 -3l4 3l-4 3";
        return `C${bend} ${middle(previous)} ${bend - 6} ${y} ${x - 6} ${y}${onwards}`;
      })
      .join(""),
  );
  const nodes = slices.map((slice) => {
    const spot = layout.spots.get(slice.id) ?? { column: 0, y: 0 };
    const box = html`x="${left(spot)}" y="${middle(spot) - size.height / 2}" width="${size.width}" height="${size.height}"`;
    return html`<g class="${SLICE_TONES[slice.state]}">
      <title>${slice.id}: ${slice.title} (${SLICE_STATES[slice.state]})</title>
      <rect ${box} rx="7" /><foreignObject ${box}>${kind === "cards" ? card(slice) : chip(slice)}</foreignObject>
    </g>`;
  });
  return html`<svg class="${kind}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img"
    aria-label="The order of the slices. The table below lists each one, its state and what it comes after.">
    <path class="arrows" d="${arrows.join("")}" />${nodes}
  </svg>`;
}

function card({ id, title, state, pull, rounds, openFindings }: SliceView): Html {
  const facts = [
    pull ? `#${pull.number}` : "No pull request yet",
    rounds > 0 && count(rounds, "round"),
    openFindings.length > 0 && count(openFindings.length, "open finding"),
  ];
  return html`<div class="node">
    <p><b>${id}</b><span class="state">${SLICE_STATES[state]}</span></p>
    <p class="title">${title}</p>
    <p class="facts">${facts.filter(Boolean).join(" · ")}</p>
  </div>`;
}

function chip({ id }: SliceView): Html {
  return html`<div class="chip"><span class="state">${id === LANDING ? "land" : id}</span></div>`;
}
