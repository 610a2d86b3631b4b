// Tiles are the browser's own radio buttons or checkboxes, so that keyboards and screen readers know them.
function made(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function draw(box, data) {
  const focused = box.querySelector(":focus")?.value;
  box.replaceChildren();
  const grid = made("div", box, { className: "tiles", role: data.many ? "group" : "radiogroup", ariaLabel: data.label });
  for (const { value, title, help, markup, obstacle } of data.tiles) {
    const tile = made("label", grid, { className: obstacle ? "unsuited" : "", title: obstacle || help });
    const type = data.many ? "checkbox" : "radio";
    const input = made("input", tile, { type, value, name: data.name, ariaLabel: title, ariaDescription: tile.title });
    made("span", tile, { className: "preview", innerHTML: markup, ariaHidden: "true" });
    made("span", tile, { textContent: title });
    if (value === focused) input.focus();
  }
  for (const why of new Set(data.tiles.map((tile) => tile.obstacle).filter(Boolean))) {
    const titles = data.tiles.filter((tile) => tile.obstacle === why).map((tile) => tile.title);
    made("p", box, { textContent: titles.length < data.tiles.length ? `${titles.join(", ")}: ${why}` : why });
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const box = parentElement.querySelector(".picker") ?? made("div", parentElement, { className: "picker" });
  const [tiles, chosen] = [[data.name, data.tiles], data.chosen].map((part) => JSON.stringify(part));
  if (box.tiles !== tiles) draw(box, data);
  // A rerun that was under way must not undo the click that she has just made.
  if (box.tiles !== tiles || box.chosen !== chosen)
    for (const input of box.querySelectorAll("input")) input.checked = data.chosen.includes(input.value);
  Object.assign(box, { tiles, chosen });
  box.onchange = () => setTriggerValue("picked", [...box.querySelectorAll(":checked")].map((input) => input.value));
}
