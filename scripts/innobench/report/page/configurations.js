// Server options side by side, for the contenders and tiers in view. What differs among those comes first.

let optionsCache;
const serverOptions = () => (optionsCache ??= JSON.parse(byId("server-options").textContent));

function optionRow([name, meaning, , values, marks, shown], columns) {
  const { words } = serverOptions();
  const usual = [...grouped(columns, (column) => values[column])].sort((a, b) => b[1].length - a[1].length)[0][0];
  const cell = (column) => {
    const [value, mark] = [words[shown[column] ?? values[column]] ?? "–", marks[column]];
    const look = mark ? "marked" : values[column] && values[column] !== usual ? "unusual" : "";
    return element("td", { class: look }, value, mark ? element("small", {}, ` (${mark})`) : null);
  };
  return [element("th", { scope: "row" }, words[name], meaning ? element("small", {}, ` (${words[meaning]})`) : null), ...columns.map(cell)];
}

// Capitals and the signs between words do not count, so "Buffer pool" finds innodb_buffer_pool_size.
const spelling = (text) => text.toLowerCase().replace(/[-_]/g, "");

function optionTables(table, base, sought) {
  const { words } = serverOptions();
  const columns = [...table.contenders.keys()].filter((column) => passes({ contender: table.contenders[column] }));
  columns.sort((a, b) => (table.contenders[b] === base) - (table.contenders[a] === base));
  const terms = sought.split(/\s+/).map(spelling);
  const kindOf = ([name, meaning, chosen, values, marks]) => {
    const held = distinct(columns.map((column) => values[column]).filter(Boolean)).length;
    const marked = columns.some((column) => marks[column]);
    if (!(held || marked) || !terms.every((term) => spelling(`${words[name]} ${words[meaning] ?? ""}`).includes(term))) return null;
    return held > 1 || marked ? (chosen ? "set" : "default") : "same";
  };
  const kinds = grouped(table.options, kindOf);
  const head = () => ["Option", ...columns.map((column) => overview.contenders[table.contenders[column]].label)].map((name) => element("th", { scope: "col" }, name));
  const part = (kind, caption) => tableOf(caption, head(), kinds.get(kind).map((option) => optionRow(option, columns)), { class: "options" });
  const fold = (kind, caption, open) => kinds.has(kind) && lazyFold(`${kind} ${table.experiment} ${table.pool}`, `${caption}: ${kinds.get(kind).length}`, () => [part(kind, caption)], open);
  return [
    kinds.has("set") ? part("set", "Options that differ, or were not taken as written") : null,
    !kinds.has("set") && !sought && columns.length > 1 ? element("p", {}, "All that a my.cnf sets is the same on these contenders.") : null,
    fold("default", "Variables that differ, and that no my.cnf sets", Boolean(sought)),
    fold("same", columns.length > 1 ? "The same, or only on some servers" : "Its variables", Boolean(sought)),
    sought && kinds.size === 1 && kinds.has(null) ? element("p", {}, "No option has this in its name.") : null,
  ].filter(Boolean);
}

function drawConfigurations(root) {
  const sought = (address.get("find") ?? "").trim();
  const tables = serverOptions().tables.filter((table) => table.contenders.some((contender) => passes({ ...table, contender })));
  for (const table of tables) {
    const { title, source } = overview.experiments[table.experiment];
    const summary = `${title}: ${overview.tiers[table.pool]} pool`;
    const open = table === tables[0];
    root.append(lazyFold(summary, summary, () => optionTables(table, baselineOf(source), sought), open));
  }
}
