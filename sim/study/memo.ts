// The results of runs that a study may ask for again. A run is deterministic, so equal input gives an equal result.

/** A few thousand sampled runs, or some dozens of a large cluster. */
const MOST_CHARACTERS = 4_000_000;

/** By the JSON of the input. It starts afresh when it is full, so that a long study takes no more memory than a short one. */
export class Memo<Result> {
  readonly #results = new Map<string, Result>();
  #characters = 0;

  /** Undefined if it is not known. */
  get(json: string): Result | undefined {
    return this.#results.get(json);
  }

  set(json: string, result: Result): Result {
    if (this.#characters > MOST_CHARACTERS) {
      this.#results.clear();
      this.#characters = 0;
    }
    this.#characters += json.length;
    this.#results.set(json, result);
    return result;
  }
}
