// Where on the page the reader is. The address has it as `at`: an element's id, or `section~landmark~share`.
// The share says how much of the landmark's height is scrolled past, so a link holds on a screen of any width.

const LANDMARKS = "h2, h3, p, pre, li, summary, figure, .table, .claims > div";
const SETTLED_MS = 150;

const topOf = (node) => node.getBoundingClientRect().top - (byId("filters")?.offsetHeight ?? 0) - 12;

// Those in view by their names, which come from their words.
function landmarksOf(section) {
  const nodes = [...section.querySelectorAll(LANDMARKS)].filter((node) => !node.parentNode.closest(LANDMARKS) && node.checkVisibility());
  return named(nodes, (node) => node.id || (node.querySelector("figcaption span, .caption span") ?? node).textContent.slice(0, 80));
}

const scrolling = {
  timer: 0,
  // The place that was last gone to, and the offset that this gave. Its link stays until the reader scrolls on.
  shown: { at: null, y: 0 },

  wanted: () => address.get("at") ?? byId(location.hash.slice(1))?.id ?? null,

  now() {
    if (scrollY === scrolling.shown.y) return scrolling.shown.at;
    const section = scrollY > 0 && [...document.querySelectorAll("section")].findLast((node) => topOf(node) <= 1);
    if (!section) return null;
    const passed = [...landmarksOf(section)].map(([name, node]) => ({ name, node, top: topOf(node) })).filter(({ top }) => top <= 1);
    if (!passed.length) return section.id;
    const { name, node, top } = passed.reduce((nearest, other) => (other.top > nearest.top ? other : nearest));
    return `${section.id}~${name}~${+(-top / (node.offsetHeight || 1)).toFixed(3)}`;
  },

  note() {
    clearTimeout(scrolling.timer);
    const at = scrolling.now();
    if (at !== scrolling.shown.at) document.querySelector(".linked")?.classList.remove("linked");
    scrolling.shown = { at, y: scrollY };
    address.note({ at });
  },

  // A place that the view lacks gives way to its section.
  show(at) {
    clearTimeout(scrolling.timer);
    const [id, name, share] = (at ?? "").split("~");
    const target = byId(id);
    for (let fold = target; (fold = fold?.parentNode.closest("main details")); ) fold.open = true;
    const landmark = target && name ? landmarksOf(target).get(name) : null;
    const node = landmark ?? (target?.checkVisibility() ? target : target?.closest("section"));
    if (node) scrollBy(0, topOf(node) + (landmark ? (Number(share) || 0) * landmark.offsetHeight : 0));
    else if (scrolling.shown.at) scrollTo(0, 0);
    document.querySelector(".linked")?.classList.remove("linked");
    if (node?.matches(".claims > div") && !landmark) node.classList.add("linked");
    scrolling.shown = { at: node ? at : null, y: scrollY };
    address.note({ at: scrolling.shown.at });
  },

  // The reader stays at the same place while `change` makes the page longer or shorter.
  during(change) {
    const at = scrolling.now();
    change();
    if (at) scrolling.show(at);
  },
};

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(scrolling.timer);
  scrolling.timer = setTimeout(scrolling.note, SETTLED_MS);
});

// A link within the page keeps the rest of the view, also when it is copied or opened in a new tab.
function linkedBy({ target }) {
  const link = target.closest?.('a[href^="#"]');
  return link && byId(link.dataset.at ?? link.hash.slice(1)) ? link : null;
}

for (const type of ["pointerdown", "contextmenu", "dragstart"]) {
  addEventListener(type, (event) => {
    const link = linkedBy(event);
    const isPlainClick = type === "pointerdown" && !event.button && !event.ctrlKey && !event.metaKey && !event.shiftKey && event.pointerType === "mouse";
    if (!link || isPlainClick) return;
    link.dataset.at ??= link.hash.slice(1);
    link.setAttribute("href", address.changed({ at: link.dataset.at }));
  });
}

addEventListener("click", (event) => {
  const link = linkedBy(event);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const target = byId(link.dataset.at ?? link.hash.slice(1));
  address.go({ at: target.id });
  scrolling.show(target.id);
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
});
