// The keyboard: "/" searches, "j" and "k" move, "?" lists the keys, and a control names its own.
const TYPING = "input:not([type=checkbox], [type=radio]), select, textarea, [contenteditable]";
const help = document.getElementById("keys");

const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.getClientRects().length);
const keyOf = (control) => control.getAttribute("aria-keyshortcuts");
const controls = () => shown("[aria-keyshortcuts][data-key-help]:not(:disabled)");

function step(direction, isHeld) {
  const steps = shown("[data-step]");
  if (!steps.length) return isHeld || document.querySelector(`a[rel=${direction > 0 ? "next" : "prev"}]`)?.click();
  const focused = document.activeElement;
  let at = steps.findIndex((element) => element.contains(focused));
  // A row's tick box lies beside its link.
  if (at < 0) at = steps.findIndex((element) => focused.closest("li, tr")?.contains(element));
  const next = steps[at < 0 ? 0 : at + direction];
  if (!next) return;
  const target = next.matches("a[href], button, input, [tabindex]") ? next : next.querySelector("a[href], button, input");
  target?.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}

function press(control) {
  control.focus();
  if (!control.matches(TYPING)) control.click();
  else control.select?.();
}

function showHelp() {
  const rows = new Map(controls().map((control) => [keyOf(control), control.dataset.keyHelp]));
  help.querySelector("[data-page-keys]").replaceChildren(
    ...[...rows].map(([key, text]) => {
      const row = help.querySelector("template").content.cloneNode(true);
      row.querySelector("kbd").textContent = key.length === 1 ? key.toLowerCase() : key;
      row.querySelector("dd").textContent = text;
      return row;
    }),
  );
  help.showModal();
}

document.addEventListener("click", ({ target }) => target.closest("[data-show-keys]") && showHelp());

document.addEventListener("keydown", (event) => {
  const { key, target, repeat } = event;
  if (key === "Escape" && target.matches(".searchbox input") && !target.value) target.blur();
  // Some layouts need AltGr for "/" or "?", which Windows reports as Ctrl and Alt.
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (key?.length !== 1 || isChord || event.isComposing || event.defaultPrevented) return;
  if (target.closest(TYPING) || document.querySelector("dialog:modal")) return;
  const letter = key.toLowerCase();
  const control = controls().find((candidate) => keyOf(candidate).toLowerCase() === letter);
  if (control) {
    // A key that is held down must not act on the pages that follow, unseen.
    if (!repeat) press(control);
  } else if (letter === "/") press(document.querySelector(".searchbox input"));
  else if (letter === "?") showHelp();
  else if (letter === "j" || letter === "k") step(letter === "j" ? 1 : -1, repeat);
  else return;
  event.preventDefault();
});
