import { useId, useState } from "preact/hooks";
import { type Control, type RangeControl, valueProblem } from "../../sim/index.ts";
import { Prose } from "../learn/prose.tsx";
import { rangeText } from "../learn/range-text.ts";
import { language } from "../learn/words.ts";
import type { Work } from "./work.ts";

export function Controls({ work }: { work: Work }) {
  return (
    <>
      {work.variant.controls.map((control) =>
        control.kind === "range" ? (
          <Range key={control.name} work={work} control={control} />
        ) : (
          <Choices key={control.name} work={work} control={control} />
        ),
      )}
    </>
  );
}

function Choices({
  work,
  control: { name, label, choices },
}: {
  work: Work;
  control: Exclude<Control, RangeControl>;
}) {
  const id = useId();
  return (
    <fieldset>
      <legend>
        <Prose text={label} />
      </legend>
      {choices.map((choice) => (
        <label key={choice.label}>
          <input
            type="radio"
            name={id}
            checked={String(work.answer.value[name]) === choice.label}
            onChange={() => work.set(name, choice.label)}
          />
          {choice.label}
        </label>
      ))}
    </fieldset>
  );
}

/** A slider to explore with, and a field for the exact number. */
function Range({ work, control }: { work: Work; control: RangeControl }) {
  const id = useId();
  const { name, label, min, max, step } = control;
  const value = work.answer.value[name];
  // The text is kept as typed, or "0.0" would turn into "0" on the way to "0.05".
  const [typed, setTyped] = useState(String(value ?? ""));
  const isWrong = valueProblem(control, value) !== null;
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    setTyped(currentTarget.value);
    work.set(name, currentTarget.valueAsNumber);
  };
  const shared = { min, max, step, value: typed, onInput, "aria-describedby": `${id}-range` };
  return (
    <div class="range-control">
      <label id={`${id}-label`} for={id}>
        <Prose text={label} />
      </label>
      <input type="range" aria-labelledby={`${id}-label`} {...shared} />
      <input id={id} type="number" class="input number" dir="ltr" aria-invalid={isWrong} {...shared} />
      <small id={`${id}-range`} class={isWrong ? "bad" : "soft"}>
        {rangeText(control, language.value)}
      </small>
    </div>
  );
}
