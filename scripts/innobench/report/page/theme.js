// Light or dark, as the system has it unless the reader chooses. page.css has the same colours for all but charts.

function lightened(colour, share) {
  const parts = colour.match(/\w\w/g).map((part) => Math.round(parseInt(part, 16) * (1 - share) + 255 * share));
  return `#${parts.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}

const THEMES = {
  light: { paper: "#ffffff", ink: "#1c2330", soft: "#566072", grid: "#e9edf2", zero: "#9aa4b3", tint: (colour) => colour },
  dark: { paper: "#14181f", ink: "#e4e8ee", soft: "#a3adbd", grid: "#28303c", zero: "#5b6677", tint: (colour) => lightened(colour, 0.3) },
};
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const themeOfSystem = () => (systemIsDark.matches ? "dark" : "light");
const currentTheme = () => THEMES[document.documentElement.dataset.theme];

function showTheme(name) {
  if (document.documentElement.dataset.theme === name) return;
  document.documentElement.dataset.theme = name;
  byId("theme").textContent = name === "dark" ? "Light" : "Dark";
  for (const area of document.querySelectorAll(".plot")) area.redraw();
}

const followTheme = () => showTheme(Object.hasOwn(THEMES, address.get("theme")) ? address.get("theme") : themeOfSystem());

byId("theme").hidden = false;
byId("theme").onclick = () => {
  const other = currentTheme() === THEMES.dark ? "light" : "dark";
  address.set({ theme: other === themeOfSystem() ? null : other });
};
address.followers.push(followTheme);
systemIsDark.onchange = followTheme;
addEventListener("beforeprint", () => showTheme("light"));
addEventListener("afterprint", followTheme);
