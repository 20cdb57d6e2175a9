// Results that a study may ask for again. Planning and playing are deterministic, so equal input gives an equal result.

/** Some thousands of sampled runs, or some dozens of a large cluster. */
const MOST_CHARACTERS = 4_000_000;

/** By the JSON of the input. It starts afresh when it is full, so that a long study takes no more memory than a short one. */
export class Memo<Result> {
  readonly #results = new Map<string, Result>();
  #characters = 0;

  /** It is full when its inputs have this many characters together. */
  constructor(private readonly mostCharacters = MOST_CHARACTERS) {}

  of<Input>(input: Input, compute: (input: Input) => Result): Result {
    const json = JSON.stringify(input);
    return this.#results.has(json) ? (this.get(json) as Result) : this.set(json, compute(input));
  }

  get(json: string): Result | undefined {
    return this.#results.get(json);
  }

  set(json: string, result: Result): Result {
    if (this.#characters > this.mostCharacters) {
      this.#results.clear();
      this.#characters = 0;
    }
    this.#characters += json.length;
    this.#results.set(json, result);
    return result;
  }
}
