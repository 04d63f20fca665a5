// Keeps the cards and their open sections current, and says when a session is ready, fails or is nearly over.
import { Idiomorph } from "../vendor/idiomorph.js";

const cards = document.getElementById("sessions");
const allowButton = document.getElementById("allow-notifications");
const PLAIN_TITLE = document.title;
const WAITING = ["submitting", "queued", "held", "starting"];
const sectionsLoaded = new WeakMap();
const lastStates = new Map();
const warned = new Set();
let timer;
let cardInTitle;

// A section is filled by a request of its own, so a refresh of the cards must leave it alone.
Idiomorph.defaults.callbacks.beforeNodeMorphed = (node) => !node.dataset?.section;
// Morphing spares the focused element's content, but a log must grow while it is being scrolled.
Idiomorph.defaults.callbacks.afterNodeMorphed = (node, fresh) => {
  if (node === document.activeElement && node.matches(".log")) node.firstChild.data = fresh.textContent;
};

const load = (url, target) => htmx.ajax("GET", url, { source: target, target, swap: "morph:innerHTML" }).catch(() => {});

// A job that the scheduler starts at once should not wait for this page.
const isRecent = (launched) => Date.now() - Date.parse(launched.dateTime) < 60_000;

function secondsToNextRefresh() {
  if (cards.querySelector("[data-state=submitting], [data-state=starting]:not([data-slow]), [data-stopping], [data-extending]")) return 0.6;
  if ([...cards.querySelectorAll("[data-state=queued] .session-name time")].some(isRecent)) return 0.6;
  if (cards.querySelector("[data-state=queued], [data-slow], :is([data-live], [data-just-ended]) details[open]")) return 2;
  return cards.querySelector("[data-live]") ? 5 : 15;
}

async function refresh() {
  await load(cards.dataset.url, cards);
  settle();
}

function settle() {
  clearTimeout(timer);
  timer = setTimeout(refresh, secondsToNextRefresh() * 1000);
  htmx.process(cards);
  cards.querySelectorAll("[data-section]").forEach(loadIfDue);
  cards.querySelectorAll(".session").forEach(announceChanges);
  if (cardInTitle && !document.getElementById(cardInTitle)) resetTitle();
  allowButton.hidden = !(window.Notification?.permission === "default" && cards.querySelector("[data-live]"));
  const isWaiting = [...cards.querySelectorAll(".session")].some((card) => WAITING.includes(card.dataset.state));
  allowButton.querySelector("span").textContent = isWaiting ? "Notify me when ready" : "Notify me if it fails";
}

async function loadIfDue(section) {
  if (section.closest("details:not([open])")) return;
  const card = section.closest(".session");
  const last = sectionsLoaded.get(section);
  const every = section.querySelector("[data-unfinished]") ? 2 : section.dataset.every;
  const isStale = ("live" in card.dataset || "justEnded" in card.dataset) && Date.now() - last?.at >= every * 1000;
  if (last?.state === card.dataset.state && !isStale) return;
  sectionsLoaded.set(section, { state: card.dataset.state, at: Date.now() });
  const log = section.querySelector(".log");
  const follows = !log || log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  await load(section.dataset.section, section);
  if (follows) section.querySelector(".log")?.scrollTo(0, 1e8);
}

function announceChanges(card) {
  const { state } = card.dataset;
  const name = card.querySelector("h2").textContent;
  // While the scheduler gives no answer, nothing is known to have changed.
  const last = lastStates.get(card.id);
  if (state !== "unknown" || !last) lastStates.set(card.id, state);
  if (last && state !== "unknown" && state !== last) {
    if (cardInTitle === card.id) resetTitle();
    if (state === "running") announce(`${name} is ready`, card);
    if (state === "failed") announce(`${name} failed`, card);
    if (last === "running" && state === "held") announce(`${name} is on hold`, card);
    else if (last === "running" && WAITING.includes(state) && "requeued" in card.dataset) announce(`${name} was requeued`, card);
    if (state === "cancelled" && "byAdmin" in card.dataset) announce(`${name} was cancelled by an admin`, card);
  }
  if ("nearlyOver" in card.dataset && state === "running" && !warned.has(card.id)) {
    warned.add(card.id);
    announce(`${name} ends soon: save your work`, card);
  }
  if (state === "running" && !("nearlyOver" in card.dataset)) warned.delete(card.id);
  const idleWarning = card.querySelector("[data-idle-warning]")?.dataset.idleWarning;
  if (idleWarning && !warned.has(`${card.id} ${idleWarning}`)) {
    warned.add(`${card.id} ${idleWarning}`);
    announce(`${name} is idle`, card);
  }
  if (card.querySelector("[data-memory-warning]") && !warned.has(`${card.id} memory`)) {
    warned.add(`${card.id} memory`);
    announce(`${name} is nearly out of memory: save your work`, card);
  }
}

function resetTitle() {
  document.title = PLAIN_TITLE;
  cardInTitle = undefined;
}

function announce(text, card) {
  cardInTitle = card.id;
  document.title = `● ${text} · Slipway`;
  document.getElementById("session-news").textContent = text;
  if (window.Notification?.permission !== "granted") return;
  // The tag makes several open tabs show one notification.
  const notification = new Notification(text, { tag: `${card.id} ${text}` });
  notification.addEventListener("click", () => {
    window.focus();
    card.scrollIntoView({ block: "center" });
  });
}

allowButton.addEventListener("click", () => Notification.requestPermission().then(settle));
cards.addEventListener("toggle", ({ target }) => {
  // A job writes its last lines after its card has ended, so a log is read anew when it is opened.
  sectionsLoaded.delete(target.querySelector("[data-section]"));
  target.querySelector(".log")?.scrollTo(0, 1e8);
  settle();
}, { capture: true });
document.addEventListener("sessions-changed", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
for (const sign of ["pointerdown", "keydown"]) {
  document.addEventListener(sign, resetTitle);
}
settle();
