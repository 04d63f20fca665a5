// The studio's editor. Each module brings one part of the page to life.
import "./builder.js";
import "./check.js";
import "./controls.js";
import "./files.js";
import "./panes.js";
import "./preview.js";
import { announceWorkspace } from "./saving.js";

announceWorkspace();
// Until now, a click or a keystroke would have been lost.
for (const part of document.querySelectorAll(".workbench, .studio-actions")) part.inert = false;
