// The four things that a learner does first: make a topic, send to it, read it in a group, and reset its offsets.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Frame, GroupFrame, Word } from "../../sim/index.ts";
import { word } from "../learn/words.ts";
import { isDown } from "../stage/condition.ts";
import { DeedButton, type DeedOf, pointAt, press } from "./deed-button.tsx";
import { addGroup, createTopic, MOST, type ResetTarget, resetOffsets, send, stopConsumers } from "./deeds.ts";

interface FormProps {
  frame: Frame;
  onDone?(): void;
}

interface DeedFormProps {
  label: string;
  deed: DeedOf;
  disabled?: boolean;
  onDone?(): void;
  children: ComponentChildren;
}

function DeedForm({ label, deed, disabled, onDone, children }: DeedFormProps) {
  const point = () => pointAt(label, deed);
  // The command follows the fields, which have their new values only after the next drawing.
  const wasEdited = useRef(false);
  useEffect(() => {
    if (wasEdited.current) point();
    wasEdited.current = false;
  });
  return (
    <form
      class="deed-form"
      aria-label={label}
      onPointerEnter={point}
      onFocusIn={({ target }) => target instanceof Element && !target.matches("[type=button]") && point()}
      onInput={() => (wasEdited.current = true)}
      onSubmit={async (event) => {
        event.preventDefault();
        if (await press(deed)) onDone?.();
      }}
    >
      {children}
      <button type="submit" class="button primary" disabled={disabled}>
        {label}
      </button>
    </form>
  );
}

interface FieldProps {
  label: Word;
  value: string;
  onInput(value: string): void;
}

function TextField({
  label,
  value,
  onInput,
  ...rest
}: FieldProps & { required?: boolean; placeholder?: string }) {
  return (
    <label class="field">
      {word(label)}
      <input
        class="input"
        value={value}
        maxLength={200}
        autocapitalize="off"
        autocomplete="off"
        spellcheck={false}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
        {...rest}
      />
    </label>
  );
}

function NumberField({ label, value, onInput, ...range }: FieldProps & { min: number; max?: number }) {
  return (
    <label class="field">
      {word(label)}
      <input
        class="input"
        type="number"
        required
        value={value}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
        {...range}
      />
    </label>
  );
}

function ChoiceField({
  label,
  value,
  onInput,
  choices,
}: FieldProps & { choices: [value: string, text: string][] }) {
  return (
    <label class="field">
      {word(label)}
      <select class="input" value={value} onInput={({ currentTarget }) => onInput(currentTarget.value)}>
        {choices.map(([choice, text]) => (
          <option key={choice} value={choice}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** The newest topic, until another is chosen. With one topic there is nothing to ask. */
function useTopic({ topics }: Frame): [topic: string, field: ComponentChildren] {
  const [chosen, choose] = useState("");
  const names = topics.map(({ name }) => name);
  const topic = names.includes(chosen) ? chosen : (names.at(-1) ?? "");
  const choices = names.map((name): [string, string] => [name, name]);
  return [
    topic,
    names.length > 1 && <ChoiceField label="topic" value={topic} onInput={choose} choices={choices} />,
  ];
}

const unused = (names: string[], taken: readonly { name: string }[]) =>
  names.find((name) => !taken.some((one) => one.name === name)) ?? "";

export function TopicForm({ frame, onDone }: FormProps) {
  const [name, setName] = useState(unused(["orders", "payments", "clicks"], frame.topics));
  const [partitions, setPartitions] = useState("3");
  return (
    <DeedForm
      label={word("makeTopic")}
      deed={() => createTopic(name.trim(), Number(partitions))}
      onDone={onDone}
    >
      <TextField label="topicName" value={name} onInput={setName} required />
      <NumberField
        label="partitions"
        value={partitions}
        onInput={setPartitions}
        min={1}
        max={MOST.partitions}
      />
    </DeedForm>
  );
}

export function SendForm({ frame, children }: FormProps & { children(topic: string): ComponentChildren }) {
  const [topic, topicField] = useTopic(frame);
  const [key, setKey] = useState("oslo");
  const [value, setValue] = useState("hello");
  return (
    <>
      <DeedForm label={word("send")} deed={(now) => send(now, topic, key || null, value)}>
        {topicField}
        <TextField label="key" value={key} onInput={setKey} placeholder={word("noKey")} />
        <TextField label="value" value={value} onInput={setValue} />
      </DeedForm>
      {children(topic)}
    </>
  );
}

export function GroupForm({ frame, onDone }: FormProps) {
  const [topic, topicField] = useTopic(frame);
  const [name, setName] = useState(unused(["billing", "shipping", "audit"], frame.groups));
  const [from, setFrom] = useState("start");
  const starts: [string, string][] = [
    ["start", word("fromStart")],
    ["end", word("fromEnd")],
  ];
  return (
    <DeedForm
      label={word("startReading")}
      deed={() => addGroup(name.trim(), topic, from === "start")}
      onDone={onDone}
    >
      <TextField label="groupName" value={name} onInput={setName} required />
      {topicField}
      <ChoiceField label="readFrom" value={from} onInput={setFrom} choices={starts} />
    </DeedForm>
  );
}

export function ResetForm({ group, onDone }: { group: GroupFrame; onDone(): void }) {
  const [kind, setKind] = useState("earliest");
  const [number, setNumber] = useState("1");
  const targets: Record<string, [ResetTarget, Word]> = {
    earliest: ["earliest", "toEarliest"],
    latest: ["latest", "toLatest"],
    offset: [Number(number), "toOffset"],
    back: [{ shift: -Number(number) }, "toBack"],
  };
  const running = group.members.filter((member) => !isDown(member)).map(({ name }) => name);
  const isInUse = running.length > 0 || group.roster.length > 0;
  return (
    <DeedForm
      label={word("reset")}
      deed={() => resetOffsets(group, targets[kind][0])}
      disabled={isInUse}
      onDone={onDone}
    >
      {isInUse && <p>{word(running.length > 0 ? "resetNeedsStop" : "resetNeedsEmpty")}</p>}
      {running.length > 0 && (
        <DeedButton
          label={word("stopConsumers")}
          class="button primary"
          deed={() => stopConsumers(running)}
        />
      )}
      <ChoiceField
        label="resetTo"
        value={kind}
        onInput={setKind}
        choices={Object.entries(targets).map(([choice, [, text]]) => [choice, word(text)])}
      />
      {(kind === "offset" || kind === "back") && (
        <NumberField
          label={kind === "offset" ? "offset" : "records"}
          value={number}
          onInput={setNumber}
          min={0}
        />
      )}
    </DeedForm>
  );
}
