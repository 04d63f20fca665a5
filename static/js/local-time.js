// <local-time datetime="…"> shows a moment in the reader's time zone, with its day unless that is today.
// The text is in a shadow root, where an update of the page leaves it alone.
const CLOCK = { hour: "2-digit", minute: "2-digit" };
const DAY = { weekday: "short", day: "numeric", month: "short" };

customElements.define("local-time", class extends HTMLElement {
  static observedAttributes = ["datetime"];

  attributeChangedCallback(name, old, text) {
    const moment = new Date(text);
    const isToday = moment.toDateString() === new Date().toDateString();
    const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    root.textContent = moment.toLocaleString(undefined, isToday ? CLOCK : { ...DAY, ...CLOCK });
  }
});
