// Plays a run frame by frame. The data comes from semcont/report/scrubber.py. All text goes in as text.

const decode = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Returns a function that fills a canvas with a frame, under a map's colours if there is one.
function painter(data) {
  const { width, height } = data;
  const scratch = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  async function pixels(src) {
    const image = new Image();
    await new Promise((onload) => Object.assign(image, { onload, src }));
    scratch.drawImage(image, 0, 0);
    return scratch.getImageData(0, 0, width, height);
  }
  return async (canvas, index, maps, ramp, opacity) => {
    canvas.wanted = index;
    const [image, map] = await Promise.all([pixels(data.frames[index]), maps && pixels(maps[index])]);
    if (canvas.wanted !== index) return; // the slider has moved on
    for (let at = 0; map && at < image.data.length; at += 4) {
      const grey = (image.data[at] + image.data[at + 1] + image.data[at + 2]) / 3;
      for (let channel = 0; channel < 3; channel++) {
        image.data[at + channel] = (1 - opacity) * grey + opacity * ramp[map.data[at] * 3 + channel];
      }
    }
    canvas.getContext("2d").putImageData(image, 0, 0);
  };
}

function gradient(ramp) {
  const stops = Array.from({ length: 16 }, (_, step) => `rgb(${ramp.slice(step * 51, step * 51 + 3).join(" ")})`);
  return `linear-gradient(90deg, ${stops.join(",")})`;
}

const rampOf = (data, explainer) => decode(explainer.signed ? data.diverging : data.sequential);

// Returns a function that labels the key for a frame.
function colourKey(parent, data, explainer) {
  add(parent, "span", { className: "bar" }).style.background = gradient(rampOf(data, explainer));
  const ends = add(parent, "span", { className: "ends" });
  return (index) => {
    const [low, high] = explainer.ends[index];
    const labels = explainer.flat[index] ? ["flat map"] : explainer.signed ? [low, "0", high] : [low, high];
    ends.replaceChildren();
    labels.forEach((textContent) => add(ends, "span", { textContent }));
  };
}

// Returns a function that shows a frame in the column of the input, or of one explainer.
function column(grid, data, paint, explainer) {
  const title = explainer?.title ?? "Input";
  const box = add(grid, "div", { className: "column" });
  add(box, "b", { textContent: title }).style.borderColor = explainer?.colour ?? "transparent";
  const canvas = (parent, label) =>
    add(parent, "canvas", { width: data.width, height: data.height, role: "img", ariaLabel: `${title}, ${label}` });
  const stage = add(box, "div", { className: "stage" });
  const large = canvas(stage, "this frame");
  for (const side of ["up", "across"]) {
    const ruler = add(stage, "span", { className: side });
    data[side].forEach((textContent) => add(ruler, "span", { textContent }));
  }
  const showKey = explainer && colourKey(box, data, explainer);
  if (!explainer) ["bar", "ends"].forEach((className) => add(box, "span", { className, textContent: "\u00a0" }));
  const pair = add(box, "div", { className: "pair" });
  const small = (label) => {
    const cell = add(pair, "div");
    const result = canvas(cell, label);
    add(cell, "small", { textContent: label });
    return result;
  };
  const pinned = small("first");
  if (!explainer) {
    paint(pinned, 0);
    const score = add(pair, "div", { className: "score" });
    const [value, name] = [add(score, "b"), add(score, "small", { textContent: data.target })];
    name.title = data.meaning;
    return (index) => {
      paint(large, index);
      value.textContent = data.outputs[index];
    };
  }
  const difference = small("difference");
  difference.title = "Red: higher than in the first frame. Blue: lower. White: the same.";
  const [{ maps, differences }, diverging] = [explainer, decode(data.diverging)];
  const ramp = rampOf(data, explainer);
  const opacity = (index) => (explainer.flat[index] ? 0 : data.opacity);
  paint(pinned, 0, maps, ramp, opacity(0));
  return (index) => {
    paint(large, index, maps, ramp, opacity(index));
    paint(difference, index, differences, diverging, 1);
    showKey(index);
  };
}

// The same for sentences, which come as HTML that the server has escaped.
function sentenceColumn(grid, data, explainer) {
  const box = add(grid, "div", { className: "line" });
  add(box, "b", { textContent: explainer?.title ?? "Input" }).style.borderColor = explainer?.colour ?? "transparent";
  const [sentence, beside] = [add(box, "div"), add(box, "small")];
  const showKey = explainer && colourKey(beside, data, explainer);
  return (index) => {
    sentence.innerHTML = (explainer ?? data).sentences[index];
    if (explainer) showKey(index);
    else beside.textContent = `${data.target}: ${data.outputs[index]}`;
  };
}

// A button under each column, which plays the frame or what that explainer marks in it.
function listeners(grid, data, player) {
  add(grid.parentElement, "p", { className: "note", textContent: `\u201cWhat it marks\u201d plays ${data.onSounds}.` });
  return data.sounds.map((sounds, place) => {
    const textContent = place ? "\u25b6 What it marks" : "\u25b6 Listen";
    const ariaLabel = place ? `Listen to what ${data.explainers[place - 1].title} marks` : "Listen to this frame";
    const button = add(grid.children[place], "button", { className: "listen", textContent, ariaLabel });
    grid.children[place].querySelector(".pair").before(button);
    return (index) => {
      button.disabled = !sounds[index];
      button.title = sounds[index] ? "" : "In a long series, only some frames can be played.";
      button.onclick = () => Object.assign(player, { src: sounds[index] }).play().catch(() => {}); // cut off by the next
    };
  });
}

// A line over each plot along the series.
function markPlots(theta) {
  for (const area of document.querySelectorAll(".chart [data-start]")) {
    const cursor = area.querySelector(".semcont-cursor") ?? add(area, "div", { className: "semcont-cursor" });
    const { start, end } = area.dataset;
    cursor.hidden = theta === null;
    cursor.style.left = `${(100 * (theta - start)) / (end - start)}%`;
  }
}

export default function mount({ parentElement, data }) {
  parentElement.querySelector(".scrubber")?.remove();
  const root = add(parentElement, "div", { className: "semcont scrubber" });
  const last = data.thetas.length - 1;
  const controls = add(root, "div", { className: "controls" });
  const play = add(controls, "button", { textContent: "Play" });
  const step = (textContent, ariaLabel, by) =>
    add(controls, "button", { className: "step", textContent, ariaLabel, onclick: () => go(Number(slider.value) + by) });
  step("\u2039", "Previous frame", -1);
  const track = add(controls, "div", { className: "track" });
  step("\u203a", "Next frame", 1);
  // A link to a jump leaves its frame on `window`, since Streamlit rewrites the address as the tab changes.
  const start = Number(window.semcontFrame ?? new URL(location).searchParams.get("frame")) || 0;
  const slider = add(track, "input", { type: "range", min: 0, max: last, value: start, ariaLabel: "Frame" });
  const addMark = (className, index, title, textContent = "") => {
    const mark = add(track, "button", { className, title, ariaLabel: title, textContent, onclick: () => go(index) });
    mark.style.left = `calc(8px + (100% - 16px) * ${index / last})`;
    return mark;
  };
  for (const index of data.flips) addMark("flip", index, `From here the model ${data.says[index]}`);
  const stops = [...new Set(data.jumps.map((jump) => jump.frame))].sort((a, b) => a - b);
  for (const index of stops) {
    const jumps = data.jumps.filter((jump) => jump.frame === index);
    addMark("jump", index, jumps.map((jump) => jump.says).join("; "), "\u2715").style.color = jumps[0].colour;
  }
  const toJump = (textContent, find) => {
    const button = add(controls, "button", { textContent, hidden: !stops.length, onclick: () => go(find()) });
    return () => (button.ariaDisabled = find() === undefined);
  };
  const jumpButtons = [
    toJump("Previous jump", () => stops.findLast((stop) => stop < slider.value)),
    toJump("Next jump", () => stops.find((stop) => stop > slider.value)),
  ];
  const status = add(controls, "output");
  const witnesses = add(root, "div", { innerHTML: data.witnesses }); // escaped on the server
  const grid = add(root, "div", { className: data.sentences ? "lines" : "columns" });
  const paint = data.sentences ? null : painter(data);
  const columns = [null, ...data.explainers].map((explainer) =>
    paint ? column(grid, data, paint, explainer) : sentenceColumn(grid, data, explainer),
  );
  const player = data.sounds && add(root, "audio");
  if (player) columns.push(...listeners(grid, data, player));

  const mark = () => markPlots(root.offsetParent ? data.thetas[slider.value] : null);
  function show() {
    const index = Number(slider.value);
    [...columns, ...jumpButtons].forEach((update) => update(index));
    for (const pair of witnesses.querySelectorAll("[data-at]")) pair.hidden = Boolean(playing) || pair.dataset.at != index;
    status.textContent = `\u03b8 = ${Number(data.thetas[index].toPrecision(4))}, the model ${data.says[index]}`;
    mark();
  }
  function remember() {
    if (!location.protocol.startsWith("http")) return;
    const url = new URL(location);
    url.searchParams.set("frame", slider.value);
    history.replaceState(history.state, "", url);
  }
  function go(index) {
    if (index === undefined) return;
    slider.value = index;
    show();
    remember();
  }
  let playing = null;
  function sound() {
    const src = data.sounds?.[0][slider.value];
    if (src) Object.assign(player, { src }).play().catch(() => {}); // cut off by a pause
  }
  function advance() {
    if (player && !player.paused) return; // each frame is heard to its end
    slider.value = (Number(slider.value) + 1) % (last + 1);
    show();
    sound();
  }
  play.onclick = () => {
    playing = playing ? clearInterval(playing) : setInterval(advance, Math.max(50, 4000 / (last + 1)));
    playing ? sound() : (player?.pause(), remember());
    play.textContent = playing ? "Pause" : "Play";
    show();
  };
  slider.oninput = show;
  slider.onchange = remember;
  const follow = ({ target }) => {
    if (!target.dataset?.frame) return;
    go(Number(target.dataset.frame));
    root.scrollIntoView({ block: "start" });
  };
  document.addEventListener("click", follow);
  show();
  if (window.semcontFrame) {
    remember();
    setTimeout(() => root.scrollIntoView({ block: "start" }), 300); // once the page below it is drawn
  }
  delete window.semcontFrame;
  const following = setInterval(mark, 400); // the dashboard draws its plots late
  return () => {
    [playing, following].forEach(clearInterval);
    document.removeEventListener("click", follow);
    markPlots(null);
  };
}
