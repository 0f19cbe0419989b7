// The data, and small helpers. Text enters the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const overview = JSON.parse(byId("overview").textContent);

function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null));
  return node;
}

const distinct = (values) => [...new Set(values)];
const ascending = (values) => distinct(values).sort((a, b) => a - b);
const counted = (amount, noun) => `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;

const listing = (names) => [names.slice(0, -1).join(", "), names.at(-1)].filter(Boolean).join(" and ");

// A few letters that stand for a text in the address.
const shortName = (text) => [...text].reduce((sum, sign) => (Math.imul(sum, 31) + sign.codePointAt(0)) >>> 0, 7).toString(36);

// A map from short names to the nodes. Nodes with the same text are told apart by their order.
function named(nodes, textOf) {
  const alike = [...grouped(nodes, (node) => shortName(textOf(node)))];
  return new Map(alike.flatMap(([name, own]) => own.map((node, place) => [place ? `${name}.${place}` : name, node])));
}

// A sentence whose commands are set as code, and not in backticks.
const prose = (text) => text.split(new RegExp(overview.commands)).map((part, place) => (place % 2 ? element("code", {}, part) : part));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const smallNumbers = new Intl.NumberFormat("en-US", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const number = (value) => (value === 0 || Math.abs(value) >= 100 ? wholeNumbers : smallNumbers).format(value);
// Nothing, for an interval that says nothing.
const bounds = (low, high) => (low == null || high > overview.widest * low ? "" : `${number(low)} to ${number(high)}`);
const percent = (share) => `${(share * 100).toLocaleString("en-US", { minimumFractionDigits: +(share < 0.0995), maximumFractionDigits: +(share < 0.0995) })}%`;

function offer(select, choices) {
  select.replaceChildren(...choices.map(([value, label]) => element("option", { value }, label)));
}

const DASHES = { solid: "none", dash: "6 3", dot: "2 2", dashdot: "6 2 2 2" };
const MARKERS = {
  circle: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  square: "M-4-4h8v8h-8z",
  diamond: "M0-5 5 0 0 5-5 0z",
  "triangle-up": "M0-5 5 4h-10z",
  "triangle-down": "M0 5 5-4h-10z",
  x: "M-5-3-3-5 0-2 3-5 5-3 2 0 5 3 3 5 0 2-3 5-5 3-2 0z",
  star: "M0-6 1.5-2 6-2 2.5 1 3.5 5 0 2.5-3.5 5-2.5 1-6-2-1.5-2z",
  pentagon: "M0-5 5-1.5 3 4h-6l-2-5.5z",
};

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat());
  return node;
}

// A sample of a line, for legends. On the page, the style sheet fits its colour to the theme.
function sample({ colour, dash, marker }, more = { class: "sample", style: `--own:${colour}` }) {
  const line = shape("path", { d: "M-14 0h28", stroke: "currentColor", "stroke-width": 2, "stroke-dasharray": DASHES[dash] });
  const dot = marker ? [shape("path", { d: MARKERS[marker], fill: "currentColor" })] : [];
  return shape("svg", { width: 28, height: 12, viewBox: "-14 -6 28 12", "aria-hidden": true, ...more }, line, dot);
}

// Drawing waits until a figure nears the screen, so that the size of a campaign does not slow the page.
const waiting = new WeakMap();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      drawNow(target);
    }
  },
  { rootMargin: "300px" },
);

function drawNow(node) {
  const draw = waiting.get(node);
  waiting.delete(node);
  if (node.isConnected) draw?.();
}

function whenSeen(node, draw) {
  waiting.set(node, draw);
  watcher.observe(node);
}

function empty(node) {
  for (const plot of node.querySelectorAll(".plot")) {
    watcher.unobserve(plot);
    Plotly.purge(plot);
  }
  node.replaceChildren();
}

addEventListener("beforeprint", () => {
  for (const node of document.querySelectorAll(".plot, [data-flame]")) if (node.checkVisibility()) drawNow(node);
});

// A menu closes when the reader turns to something else.
function closeMenus({ target, key, type }) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (key === "Escape") menu.querySelector("summary").focus();
    if (type === "keydown" ? key === "Escape" : !menu.contains(target) || (type === "click" && target.matches("a"))) menu.open = false;
  }
}
for (const type of ["click", "focusin", "keydown"]) addEventListener(type, closeMenus, true);
