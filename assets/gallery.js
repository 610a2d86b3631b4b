// Sorts and filters the cards of a gallery's report. Only those on show are in the page.
(() => {
  const PAGE = 60;
  const form = document.querySelector(".filters");
  const [cards, more] = ["cards", "more"].map((id) => document.getElementById(id));
  const all = [...document.querySelectorAll("template[data-kind]")];
  let chosen = all;

  function showMore() {
    const next = chosen.slice(cards.childElementCount, cards.childElementCount + PAGE);
    cards.append(...next.map((one) => one.content.cloneNode(true)));
    more.hidden = cards.childElementCount >= chosen.length;
  }

  function choose() {
    const { label, kind, least, most, order } = Object.fromEntries(new FormData(form));
    chosen = all.filter(
      ({ dataset: one }) =>
        (!label || one.label === label) &&
        one.kind.includes(kind) &&
        (!least || +one.score >= +least) &&
        (!most || +one.score <= +most),
    );
    const [key, sign] = [order.replace("-", ""), order.startsWith("-") ? -1 : 1];
    const compare = key === "label" ? new Intl.Collator().compare : (a, b) => a - b;
    if (key) chosen.sort((a, b) => sign * compare(a.dataset[key], b.dataset[key]));
    form.querySelector("output").value = `${chosen.length} of ${all.length}`;
    cards.replaceChildren();
    showMore();
  }

  form.addEventListener("input", choose);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  choose();
})();
