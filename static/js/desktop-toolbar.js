// The desktop's toolbar: quality, full screen and time left.
const WARNING_SECONDS = 600;
const timeLeft = document.querySelector("#time-left");
const warning = document.querySelector("#time-warning");
const fullScreen = document.querySelector("#full-screen");
// Each is named after the noVNC property that it sets.
const preferences = document.querySelectorAll("#preferences input");
let deadline = null;
let hasWarned = false;

const valueProperty = (input) => (input.type === "checkbox" ? "checked" : "valueAsNumber");

for (const input of preferences) {
  const key = `desktop.${input.name}`;
  const property = valueProperty(input);
  input[property] = JSON.parse(localStorage.getItem(key)) ?? input[property];
  input.addEventListener("change", () => localStorage.setItem(key, input[property]));
}

export function applyPreferences(rfb, signal) {
  for (const input of preferences) {
    const apply = () => (rfb[input.name] = input[valueProperty(input)]);
    input.addEventListener("change", apply, { signal });
    apply();
  }
}

export function countDown(seconds) {
  deadline = seconds === null ? null : Date.now() + seconds * 1000;
  showTimeLeft();
}

function showTimeLeft() {
  timeLeft.hidden = deadline === null;
  if (deadline === null) return void (warning.hidden = true);
  const seconds = Math.max(0, (deadline - Date.now()) / 1000);
  const minutes = Math.ceil(seconds / 60);
  const hours = Math.floor(minutes / 60);
  timeLeft.textContent = hours ? `${hours} h ${minutes % 60} min left` : `${minutes} min left`;
  timeLeft.classList.toggle("tone-warning", seconds <= WARNING_SECONDS);
  // Once dismissed it stays away, until added time has run low again.
  const isLow = seconds <= WARNING_SECONDS;
  if (isLow !== hasWarned) warning.hidden = !isLow;
  hasWarned = isLow;
}

setInterval(showTimeLeft, 5000);
warning.querySelector(".btn-close").addEventListener("click", () => (warning.hidden = true));

fullScreen.hidden = !document.fullscreenEnabled;
fullScreen.addEventListener("click", async () => {
  if (document.fullscreenElement) return document.exitFullscreen();
  await document.documentElement.requestFullscreen();
  // So that Escape and Alt+Tab reach the desktop. Holding Escape still leaves.
  navigator.keyboard?.lock().catch(() => {});
  document.querySelector("#screen canvas")?.focus();
});
