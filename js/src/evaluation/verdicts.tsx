import { ActionButton, type Case } from "../kit";

/** Buttons that overrule an attempt's verdict. */
export function Verdicts({ item }: { item: Case }) {
  const choices = [
    ["Mark correct", 1],
    ["Mark wrong", 0],
    ["Leave unscored", null],
  ] as const;
  return (
    <div class="row">
      {choices.map(([label, score]) => (
        <ActionButton
          key={label}
          action="overrule"
          args={{ id: item.id, repeat: item.repeat ?? 0, score }}
          aria-pressed={item.graded_by === "person" && (item.score ?? null) === score}
        >
          {label}
        </ActionButton>
      ))}
    </div>
  );
}
