// One tooltip for all lines at a point. A click opens the dot under the pointer or, if that is not clear, keeps the
// tooltip so that one can be picked from it.

const REACH = 9;

// Offered rates name a point where the axis has the achieved ones.
function dotsAt(chart, lines, [x, , , , point]) {
  const rate = chart.categories.length ? null : overview.points[point]?.rate;
  const beside = (dot) => (rate ? overview.points[dot[4]]?.rate === rate : dot[0] === x || Math.abs(dot[0] / x - 1) < 0.05);
  const found = lines.map((line) => ({ line, dot: line.dots.find(beside) }));
  return found.filter(({ dot }) => dot?.[1] != null).sort((a, b) => b.dot[1] - a.dot[1]);
}

function tooltipRow(chart, { line, dot: [, y, low, high, point] }) {
  const atLeast = overview.points[point]?.clipped.includes(chart.metric) ? "≥ " : "";
  const parts = [sample(line.style), element("span", {}, line.label), element("b", {}, atLeast + number(y))];
  parts.push(element("small", {}, bounds(low, high)));
  return point == null ? element("div", {}, parts) : element("button", { type: "button", onclick: () => openPoint(point) }, parts);
}

function addTooltip(area, chart, legend) {
  const tip = element("div", { class: "tip", hidden: "" });
  // Plotly measures a dot's box from the corner of the figure, caption included.
  const corner = () => area.offsetParent.getBoundingClientRect();
  const hide = () => {
    tip.hidden = true;
    tip.classList.remove("kept");
  };
  const show = ({ points: [{ curveNumber, pointNumber, bbox }] }, hint) => {
    const lines = chart.lines.filter(legend.shows);
    const [x] = lines[curveNumber].dots[pointNumber];
    const found = dotsAt(chart, lines, lines[curveNumber].dots[pointNumber]);
    const opens = found.some(({ dot }) => dot[4] != null);
    const head = element("p", {}, element("b", {}, `${chart.x}: ${chart.categories.length ? x : number(x)}`), ` · ${chart.y}`);
    const intervals = found.some(({ dot }) => bounds(dot[2], dot[3])) ? "With 95% intervals. " : "";
    tip.replaceChildren(head, ...found.map((one) => tooltipRow(chart, one)), element("p", { class: "note" }, intervals + (opens ? hint : "")));
    tip.hidden = false;
    const [left, page] = [corner().left, document.documentElement.clientWidth];
    const wanted = left + bbox.x1 + 12 + tip.offsetWidth < page ? bbox.x1 + 12 : bbox.x0 - 12 - tip.offsetWidth;
    tip.style.left = `${Math.max(wanted, 4 - left)}px`;
    return found.filter(({ dot }) => dot[4] != null);
  };
  const kept = () => tip.classList.contains("kept");
  area.on("plotly_hover", (hovered) => kept() || show(hovered, "Click to see the runs."));
  area.on("plotly_unhover", () => kept() || hide());
  area.on("plotly_click", (clicked) => {
    const choices = show(clicked, "Pick one to see its runs.");
    const y = clicked.event.clientY - corner().top;
    const near = clicked.points.filter(({ bbox }) => Math.abs((bbox.y0 + bbox.y1) / 2 - y) < REACH);
    const only = choices.length === 1 ? choices[0].dot[4] : near.length === 1 ? near[0].customdata : null;
    if (only != null) {
      hide();
      openPoint(only);
    } else if (choices.length) {
      tip.classList.add("kept");
      tip.focus({ preventScroll: true });
    }
  });
  tip.tabIndex = -1;
  tip.hide = hide;
  tip.onclick = hide;
  area.after(tip);
}

for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, ({ target, key }) => {
    for (const tip of document.querySelectorAll(".tip.kept")) if (key ? key === "Escape" : !tip.contains(target)) tip.hide();
  }, true);
}
