import { defineView } from "../kit";
import { AttemptTable } from "./table";

export default defineView(AttemptTable);
