// Streamlit's uploader takes minutes for a thousand files, and forgets the folders of those that are dragged onto it.
// So it is handed a few bundles instead, which store/bundles.py reads.
window.semcontBundling ??= (() => {
  const SUFFIX = ".semcont-files";
  const BYTES = 32 * 1024 * 1024; // in a bundle, unless one file has more
  const zoneOf = (event) => event.target.closest?.('[class*="st-key-drops-"] [data-testid="stFileUploaderDropzone"]');

  function bundled(named) {
    const groups = [];
    let size = Infinity;
    for (const [name, file] of named) {
      if (size + file.size > BYTES) {
        groups.push([]);
        size = 0;
      }
      groups.at(-1).push([name, file]);
      size += file.size;
    }
    const handed = new DataTransfer();
    groups.forEach((group, number) => {
      const contents = JSON.stringify(group.map(([name, file]) => [name, file.size]));
      const title = `Part ${number + 1} of ${groups.length}${SUFFIX}`;
      handed.items.add(new File([contents, "\n", ...group.map(([, file]) => file)], title));
    });
    return handed.files;
  }

  async function below(entry) {
    if (entry.isFile) return [[entry.fullPath, await new Promise((done, failed) => entry.file(done, failed))]];
    const reader = entry.createReader();
    const found = [];
    for (;;) {
      const some = await new Promise((done, failed) => reader.readEntries(done, failed));
      if (!some.length) return found.flat();
      found.push(...(await Promise.all(some.map(below))));
    }
  }

  function picked(event) {
    const files = zoneOf(event) ? [...event.target.files] : [];
    if (files.length && !files[0].name.endsWith(SUFFIX))
      event.target.files = bundled(files.map((file) => [file.webkitRelativePath || file.name, file]));
  }

  async function dropped(event) {
    const zone = zoneOf(event);
    const entries = zone ? [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean) : [];
    if (!entries.length) return;
    event.preventDefault();
    event.stopPropagation();
    event.target.dispatchEvent(new DragEvent("dragleave", { bubbles: true, dataTransfer: event.dataTransfer }));
    const input = zone.querySelector("input");
    input.files = bundled((await Promise.all(entries.map(below))).flat());
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  document.addEventListener("change", picked, true);
  document.addEventListener("drop", dropped, true);
  return true;
})();
