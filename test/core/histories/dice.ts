/** Seeded choices (mulberry32), so that a history is a function of its seed. */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  fraction() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(probability: number) {
    return this.fraction() < probability;
  }

  between(least: number, most: number) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  /** Undefined if there is nothing to choose from. */
  among<Item>(items: readonly Item[]): Item | undefined {
    return items[this.between(0, items.length - 1)];
  }

  /** Repeat an item to make it likelier. */
  oneOf<const Item>(first: Item, ...rest: Item[]): Item {
    const index = this.between(0, rest.length);
    return index === 0 ? first : (rest[index - 1] as Item);
  }

  /** A made-up word, by which a text can be recognised wherever it turns up. */
  word(prefix: string) {
    return prefix + Array.from({ length: 8 }, () => String.fromCodePoint(this.between(97, 122))).join("");
  }
}

/** Takes the first of every choice and no chance, so that a test depends on no seed. Only its words vary. */
export class LoadedDice extends Dice {
  override chance(probability: number) {
    return probability >= 1;
  }

  override among<Item>(items: readonly Item[]): Item | undefined {
    return items[0];
  }

  override oneOf<const Item>(first: Item): Item {
    return first;
  }
}
