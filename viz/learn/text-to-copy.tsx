/** A link or a snippet, which is selected whole on focus and reads from the left in any language. */
export function TextToCopy({ label, value }: { label: string; value: string }) {
  return (
    <label class="field">
      {label}
      <input
        class="input"
        dir="ltr"
        readOnly
        value={value}
        onFocus={({ currentTarget }) => currentTarget.select()}
      />
    </label>
  );
}
