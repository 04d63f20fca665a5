// The live form and its Plan. A page that embeds them, as the studio does, imports from here.
import "./launch/keep-fresh.js";
import "./launch/paths.js";
import "./launch/submit.js";
import "./launch/suggestions.js";

export { redraw, refresh, touchedValues } from "./launch/preview.js";
export { readValues } from "./launch/values.js";
