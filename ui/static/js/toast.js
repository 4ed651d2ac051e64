// Shows the detail of a "sandook:say" event for a moment.
const toast = document.getElementById("toast");
let timer;

document.addEventListener("sandook:say", ({ detail }) => {
  toast.textContent = detail;
  clearTimeout(timer);
  timer = setTimeout(() => (toast.textContent = ""), 3000 + 40 * detail.length);
});
