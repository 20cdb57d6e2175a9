import { setPresenting } from "./clicker.ts";
import { isPresenting } from "./location.ts";
import { word } from "./words.ts";

export function PresentButton() {
  return (
    <button
      type="button"
      class="button quiet"
      aria-pressed={isPresenting.value}
      onClick={() => setPresenting(!isPresenting.value)}
    >
      {word("present")}
    </button>
  );
}
