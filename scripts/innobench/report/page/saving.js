// Saving a chart as an image, and a table as CSV. An image is always light, and carries its title, legend and caveat.

const IMAGE = { width: 960, edge: 24, font: "Helvetica, Arial, sans-serif" };
const ruler = document.createElement("canvas").getContext("2d");

function save(title, ending, blob) {
  const name = title.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "-").slice(0, 180).replace(/^[-.]+|[-.]+$/g, "");
  const link = element("a", { href: URL.createObjectURL(blob), download: `${name || "innobench"}.${ending}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function widthOf(text, size, weight = "normal") {
  ruler.font = `${weight} ${size}px ${IMAGE.font}`;
  return ruler.measureText(text).width;
}

// `body` is an svg element, and `lines` are the entries of its legend.
function framed({ title, context, caveat }, body, lines) {
  const { width, edge } = IMAGE;
  const parts = [];
  let y = edge;
  const write = (text, size, fill, weight = "normal") => {
    const rows = [];
    for (const word of text.split(/\s+/).filter(Boolean)) {
      const fits = rows.length && widthOf(`${rows.at(-1)} ${word}`, size, weight) <= width - 2 * edge;
      rows.push(fits ? `${rows.pop()} ${word}` : word);
    }
    for (const row of rows) parts.push(shape("text", { x: edge, y: (y += size * 1.4) - size * 0.4, "font-size": size, "font-weight": weight, fill }, row));
  };
  write(title, 20, THEMES.light.ink, "bold");
  write(context ?? "", 14, THEMES.light.soft);
  parts.push(shape("g", { transform: `translate(${edge} ${y + 8})` }, body));
  y += Number(body.getAttribute("height")) + 16;
  let x = width;
  for (const { label, style } of lines) {
    const room = 52 + widthOf(label, 13);
    if (x + room > width) [x, y] = [edge, y + 20];
    parts.push(sample(style, { x, y: y - 16, color: style.colour }), shape("text", { x: x + 33, y: y - 6, "font-size": 13 }, label));
    x += room;
  }
  y += 8;
  write(caveat, 13, "#57457f");
  write(`${document.querySelector("h1").textContent}, from innobench`, 12, THEMES.light.soft);
  const size = { width, height: Math.ceil(y + edge) };
  return shape("svg", { ...size, viewBox: `0 0 ${width} ${size.height}`, "font-family": IMAGE.font }, shape("rect", { ...size, fill: "#fff" }), parts);
}

async function asPng(svg) {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode();
  const canvas = element("canvas", { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((done) => canvas.toBlob(done));
}

const saveButton = (label, what, onclick) => element("button", { type: "button", class: "save", "aria-label": `Save ${what} as ${label}`, onclick }, label);

// A figure's caption. `picture` takes a width, and gives the body and the legend of the image.
function imageCaption(about, picture) {
  const title = about.fullTitle ?? about.title;
  const name = [title, about.along && `by ${about.along}`, about.context].filter(Boolean).join(" ");
  const saveAs = (ending) => async () => {
    const image = framed({ ...about, title }, ...(await picture(IMAGE.width - 2 * IMAGE.edge)));
    const svg = new Blob([new XMLSerializer().serializeToString(image)], { type: "image/svg+xml" });
    save(name, ending, ending === "svg" ? svg : await asPng(svg));
  };
  const buttons = ["PNG", "SVG"].map((kind) => saveButton(kind, title, saveAs(kind.toLowerCase())));
  if (about.rows) buttons.push(saveButton("CSV", title, () => saveRecords(name, about.rows())));
  return element("figcaption", {}, element("span", {}, about.title), buttons);
}

// Figures lose their separators, and text that a spreadsheet would take for a formula gets an apostrophe.
function csvField(value) {
  if (typeof value === "number") return String(+value.toPrecision(7));
  let text = (value ?? "").replace(/\s+/g, " ").trim();
  if (/^[+−]?\d+(,\d{3})*(\.\d+)?%?$/.test(text)) text = text.replace(/[,+]/g, "").replace("−", "-");
  else text = text === "–" ? "" : text.replace(/(^|;)(?=[\s"]*[-+=@－＋＝＠])/g, "$1'");
  return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function headingOver(node) {
  const headings = [...node.closest("section").querySelectorAll("h2, h3, summary")];
  return headings.findLast((heading) => heading.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING && heading.checkVisibility());
}

function saveCsv(name, rows) {
  save(name, "csv", new Blob(["\ufeff", ...rows.map((row) => `${row.map(csvField).join(",")}\r\n`)], { type: "text/csv" }));
}

// Each record has its values by the names of their columns.
function saveRecords(name, records) {
  const columns = distinct(records.flatMap(Object.keys));
  saveCsv(name, [columns, ...records.map((record) => columns.map((column) => record[column]))]);
}

// What the filters leave of it. Its name has all that tells it from a table of another workload, tier or baseline.
function saveTable(table) {
  const shown = (nodes) => [...nodes].filter((node) => !node.hidden);
  const rows = shown(table.querySelectorAll("tr")).map((row) => shown(row.cells).map((cell) => cell.dataset.text ?? cell.textContent));
  const folds = [];
  for (let fold = table; (fold = fold.parentNode.closest("details")); ) folds.push(fold.firstChild.textContent);
  const experiment = overview.experiments?.[table.closest("[data-experiments]")?.dataset.experiments];
  const baseline = overview.contenders?.[table.closest("[data-baselines]")?.dataset.baselines.split(" ").at(-1)];
  const caption = table.querySelector(".caption span").textContent || headingOver(table).textContent;
  const parts = [caption, ...folds, experiment?.title, baseline && `against ${baseline.label}`].filter(Boolean);
  saveCsv(parts.reduce((name, part) => (name.includes(part) ? name : `${name} ${part}`)), rows);
}

function offerTables(root) {
  for (const table of root.querySelectorAll(".table")) table.querySelector(".caption").append(saveButton("CSV", "this table", () => saveTable(table)));
}

// A table that a script makes. `head` and each of `rows` are arrays of cells.
function tableOf(caption, head, rows, attributes = {}, saving = saveTable) {
  const body = rows.map((cells) => element("tr", {}, cells));
  const table = element("table", attributes, element("thead", {}, element("tr", {}, head)), element("tbody", {}, body));
  const title = element("p", { class: "caption" }, element("span", {}, caption), saveButton("CSV", "this table", () => saving(whole)));
  const whole = element("div", { class: "table" }, title, element("div", { class: "scroll" }, table));
  return whole;
}
