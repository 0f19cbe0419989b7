// Flame graphs. A frame is [name, depth, start, width], and the first frame is the root.
// In a differential graph, a frame goes on with [colour, before, after].

const FRAME_HEIGHT = 17;

function frameColour(name) {
  const hash = [...name].reduce((sum, sign) => (sum * 31 + sign.charCodeAt(0)) % 9973, 0);
  return `hsl(${235 + (hash % 40)} 38% ${78 + (hash % 11)}%)`;
}

// The whole graph as a picture, for saving.
function flamePicture(frames, width) {
  const [total, top] = [frames[0][3], Math.max(...frames.map((frame) => frame[1]))];
  const boxes = frames.map(([name, depth, start, span, colour]) => {
    const place = { x: (width * start) / total, y: (top - depth) * FRAME_HEIGHT, width: (width * span) / total, height: FRAME_HEIGHT - 1 };
    const box = shape("rect", { width: "100%", height: "100%", fill: colour ?? frameColour(name), stroke: "#fff", "stroke-width": 0.5 });
    return shape("svg", place, box, place.width > 20 ? [shape("text", { x: 3, y: 12, "font-size": 11 }, name)] : []);
  });
  return shape("svg", { width, height: (top + 1) * FRAME_HEIGHT }, boxes);
}

function flameGraph(figure, { title, legend, caveat, frames }) {
  const total = frames[0][3];
  const area = element("div", { class: "flame" });
  const key = `x-${shortName(title)}`;
  const chosen = () => frames[Number(address.get(key))] ?? frames[0];
  const zoom = ([, , from, span]) => {
    const shown = frames.filter(([, , start, width]) => start < from + span && start + width > from);
    area.style.height = `${(Math.max(...shown.map((frame) => frame[1])) + 1) * FRAME_HEIGHT}px`;
    area.replaceChildren(
      ...shown.map((frame) => {
        const [name, depth, start, width, colour, before, after] = frame;
        const amount = colour ? `${number(before)} → ${number(after)} µs for each transaction` : `${number((100 * width) / total)}% of samples`;
        const box = element("div", { title: `${name}: ${amount}` }, name);
        box.onclick = () => address.set({ [key]: frames.indexOf(frame) || null });
        Object.assign(box.style, {
          left: `${(100 * Math.max(start - from, 0)) / span}%`,
          width: `${100 * Math.min(width / span, 1)}%`,
          bottom: `${depth * FRAME_HEIGHT}px`,
          background: colour ?? frameColour(name),
        });
        return box;
      }),
    );
  };
  const caption = imageCaption({ title, caveat: `${legend} ${caveat}` }, (width) => [flamePicture(frames, width), []]);
  const hint = `${legend} Click a frame to zoom in, and the bottom one to zoom out.`;
  figure.append(caption, element("div", { class: "flame-window" }, area), element("p", { class: "note" }, hint));
  // It has its height before it is drawn, so that what lies below it does not move.
  area.style.height = `${(Math.max(...frames.map((frame) => frame[1])) + 1) * FRAME_HEIGHT}px`;
  let drawn;
  whenSeen(figure, () => zoom((drawn = chosen())));
  address.followers.push(() => drawn && drawn !== chosen() && zoom((drawn = chosen())));
}
