// Shows what a file name template gives, while it is typed.
for (const field of document.querySelectorAll("[data-path-template]")) {
  const box = field.querySelector("textarea");
  const shown = field.querySelector(".path-preview");
  let timer;

  async function preview() {
    const template = box.value;
    if (!template.trim()) return shown.replaceChildren();
    const response = await fetch(`${field.dataset.pathTemplate}?${new URLSearchParams({ template })}`);
    const html = await response.text();
    if (box.value === template && !response.redirected && [200, 400].includes(response.status)) shown.innerHTML = html;
  }

  function previewIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(() => preview().catch(() => shown.replaceChildren()), delay);
  }

  function edited() {
    field.querySelector('[role="alert"]')?.remove();
    box.removeAttribute("aria-invalid");
    previewIn(200);
  }

  box.addEventListener("input", edited);
  field.addEventListener("click", ({ target }) => {
    if (!target.dataset.placeholder) return;
    box.setRangeText(`{{ ${target.dataset.placeholder} }}`, box.selectionStart, box.selectionEnd, "end");
    box.focus();
    edited();
  });
  box.selectionStart = box.value.length;
  if (!box.ariaInvalid) previewIn(0);
}
