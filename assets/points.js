// Two clicks on a picture are reported as x, y, x, y in shares of it.
export default function ({ parentElement, data, setTriggerValue }) {
  const frame = parentElement.querySelector(".frame");
  const image = frame.querySelector("img");
  image.src = data.picture;
  image.alt = data.alt;

  function mark(shares) {
    frame.querySelectorAll(".mark").forEach((ring, index) => {
      ring.hidden = shares.length <= 2 * index;
      ring.style.left = `${100 * shares[2 * index]}%`;
      ring.style.top = `${100 * shares[2 * index + 1]}%`;
    });
  }

  // A half-made pair is kept on the element, so that it outlives a rerun, but not another picture.
  if (frame.dataset.source !== data.source) frame.first = null;
  frame.dataset.source = data.source;
  mark(frame.first ?? data.points);

  image.onclick = (event) => {
    const box = image.getBoundingClientRect();
    const point = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map((share) =>
      Math.min(1, Math.max(0, share)),
    );
    if (!frame.first) {
      frame.first = point;
      mark(point);
      return;
    }
    const apart = Math.hypot((point[0] - frame.first[0]) * box.width, (point[1] - frame.first[1]) * box.height);
    if (apart < 4) return; // a double click
    const points = [...frame.first, ...point];
    frame.first = null;
    mark(points);
    setTriggerValue("placed", points);
  };
}
