import { defineView } from "../kit";
import { Explorer } from "./explorer";
import css from "./style.css";

export default defineView(Explorer, css);
