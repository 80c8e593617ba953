export { CaseDetail, CaseList, matches } from "./cases";
export { ActionButton, Button, Pager, SearchBox, Select, Tabs } from "./controls";
export { WordDiff } from "./diff";
export { categorical, count, diverging, intervalText, percent, rateText } from "./format";
export { type Host, type Kernel, useHost, useWidth } from "./host";
export {
  Badge,
  Empty,
  MadeBy,
  Notice,
  Progress,
  RateBar,
  STATUS_TONES,
  Stat,
  StatusBadge,
} from "./marks";
export { defineView } from "./mount";
export { type Spending, SpendingTable } from "./spending";
export type { Case, Cases, Maker, Rate, Status, Tone } from "./types";
