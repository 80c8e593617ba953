import base from "./base.css";
import cases from "./cases.css";
import controls from "./controls.css";
import lists from "./lists.css";
import marks from "./marks.css";
import transcript from "./transcript.css";

/** The styles that every view has. A later one wins over an earlier one. */
export const KIT_CSS = base + controls + marks + lists + cases + transcript;
