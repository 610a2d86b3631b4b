// Marks on a picture. Each tool holds x, y, x, y and so on, in shares of it: one point, a pair, a box's corners, or any points.
const NEAR = 10; // pixels

function pairs(shares) {
  return shares.flatMap((x, at) => (at % 2 ? [] : [[x, shares[at + 1]]]));
}

function corners([left, top], [right, bottom]) {
  return [Math.min(left, right), Math.min(top, bottom), Math.max(left, right), Math.max(top, bottom)];
}

export default function ({ parentElement, data, setTriggerValue }) {
  const [frame, image, marks, tools] = [".frame", "img", ".marks", ".tools"].map((one) =>
    parentElement.querySelector(one),
  );
  image.src = data.picture;
  image.alt = data.alt;

  // What is half made is kept on the element, so that it outlives a rerun, but not another picture.
  const [source, told] = [[data.source, data.tools.map((tool) => tool.key)], data.tools].map((one) => JSON.stringify(one));
  if (frame.source !== source) {
    Object.assign(frame, { source, told: null, first: null, pressed: null });
    tools.replaceChildren(...(data.tools.length > 1 ? data.tools.map(button) : []));
  }
  if (frame.told !== told) frame.placed = Object.fromEntries(data.tools.map((tool) => [tool.key, tool.placed]));
  frame.told = told;
  const inHand = () => data.tools[tools.querySelector(":checked")?.value ?? 0];

  function button(tool, value) {
    const label = document.createElement("label");
    const input = Object.assign(document.createElement("input"), { type: "radio", name: "tool", value });
    input.checked = !value;
    label.append(input, tool.label);
    return label;
  }

  function mark(kind, [x, y, right, bottom]) {
    const { style } = marks.appendChild(Object.assign(document.createElement("span"), { className: kind }));
    Object.assign(style, { left: `${100 * x}%`, top: `${100 * y}%` });
    if (kind === "box") Object.assign(style, { width: `${100 * (right - x)}%`, height: `${100 * (bottom - y)}%` });
  }

  function draw(dragged) {
    marks.replaceChildren();
    frame.dataset.tool = inHand().kind;
    if (frame.first) mark("pair", frame.first);
    for (const tool of data.tools) {
      const shares = tool === inHand() && (dragged || frame.first) ? (dragged ?? []) : frame.placed[tool.key];
      (tool.kind === "box" && shares.length ? [shares] : pairs(shares)).forEach((one) => mark(tool.kind, one));
    }
  }

  function at(event) {
    const { left, top, width, height } = image.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height].map((one) => Math.min(1, Math.max(0, one)));
  }

  const gaps = (one, other) => [Math.abs(one[0] - other[0]) * image.width, Math.abs(one[1] - other[1]) * image.height];
  const apart = (one, other) => Math.hypot(...gaps(one, other));

  function place(shares) {
    frame.first = null;
    frame.placed[inHand().key] = shares;
    setTriggerValue("placed", frame.placed);
  }

  function click(point) {
    const { kind, key } = inHand();
    if (kind === "one") place(point);
    else if (kind === "add" || kind === "take") {
      const others = pairs(frame.placed[key]).filter((other) => apart(point, other) > NEAR).flat();
      place(others.length < frame.placed[key].length ? others : [...others, ...point]); // a second click undoes it
    } else if (!frame.first) frame.first = point;
    else if (kind === "pair" && apart(point, frame.first) >= 4) place([...frame.first, ...point]); // no double click
    else if (kind === "box" && Math.min(...gaps(point, frame.first)) >= 4) place(corners(frame.first, point));
  }

  const isDrag = (event) => inHand().kind === "box" && frame.pressed && apart(at(event), frame.pressed) > NEAR;
  image.onpointerdown = (event) => {
    if (event.button) return;
    frame.pressed = at(event);
    image.setPointerCapture(event.pointerId);
  };
  image.onpointermove = (event) => isDrag(event) && draw(corners(frame.pressed, at(event)));
  image.onpointerup = image.onpointercancel = (event) => {
    if (frame.pressed && event.type === "pointerup") {
      if (isDrag(event)) frame.first = frame.pressed;
      click(at(event));
    }
    frame.pressed = null;
    draw();
  };
  tools.onchange = () => {
    frame.first = null;
    draw();
  };
  draw();
}
