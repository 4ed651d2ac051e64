// Files dropped on any page, or picked: sends each one and follows it until it is read.
const AT_ONCE = 2;
const POLL_MS = 1000;
const LITTER = /^(\..*|Thumbs\.db|desktop\.ini|@eaDir|__MACOSX)$/i; // What systems leave in folders.
const { root, csrf } = document.body.dataset;
const tray = document.getElementById("uploads");
const queue = [];
const reading = new Map();
let sending = 0;
let polling;
let summarising;

function show(row, tone, label, detail = "") {
  const badge = row.querySelector(".badge");
  badge.className = `badge ${tone}`;
  badge.textContent = label;
  row.querySelector(".upload-detail").textContent = detail;
  row.querySelector("progress").hidden = label !== "Sending";
  summariseSoon();
}

function summariseSoon() {
  summarising ??= setTimeout(() => {
    summarising = undefined;
    const count = (tone) => tray.querySelectorAll(`.badge${tone}`).length;
    const [all, refused] = [count(""), count(".bad")];
    tray.querySelector("[data-summary]").textContent = `${all - count(".busy") - refused} of ${all} done${refused ? `, ${refused} not added` : ""}`;
  }, 100);
}

function newRow(name) {
  const row = tray.querySelector("template").content.firstElementChild.cloneNode(true);
  row.querySelector(".upload-name").textContent = name;
  tray.querySelector("ul").append(row);
  tray.hidden = false;
  return row;
}

// An upload is one request. Its `onEnd`, if it has one, hears why it failed, and sees to a retry.
function enqueue(upload, row = newRow(upload.name)) {
  const limit = Number(tray.dataset.limit);
  if (upload.files.reduce((sum, file) => sum + file.size, 0) > limit) {
    const what = upload.files.length > 1 ? "Together they are" : "The file is";
    return sent(upload, row, 413, { error: `${what} larger than the limit of ${limit / 2 ** 20} MB.` });
  }
  show(row, "busy", "Waiting");
  queue.push([upload, row]);
  sendNext();
}

function add(files) {
  for (const file of files) enqueue({ name: file.name, path: "/api/documents/", part: "document", files: [file] });
}

function reveal() {
  if (!tray.matches(".floating")) tray.querySelector("header").scrollIntoView({ block: "center" });
}

function sendNext() {
  while (sending < AT_ONCE && queue.length) send(...queue.shift());
}

function send(upload, row) {
  const request = new XMLHttpRequest(); // fetch() reports no upload progress.
  const body = new FormData();
  for (const file of upload.files) body.append(upload.part, file, file.name);
  request.open("POST", root + upload.path);
  request.setRequestHeader("X-CSRF-Token", csrf);
  request.responseType = "json";
  request.upload.onprogress = (event) => (row.querySelector("progress").value = event.loaded / event.total);
  request.onloadend = () => {
    sending -= 1;
    sent(upload, row, request.status, request.response ?? {});
    sendNext();
  };
  sending += 1;
  show(row, "busy", "Sending");
  request.send(body);
}

function offerRetry(upload, row) {
  const button = row.querySelector("[data-retry]");
  button.hidden = false;
  button.onclick = () => {
    button.hidden = true;
    enqueue(upload, row);
  };
}

function sent(upload, row, status, reply) {
  const refusal = reply.id ? undefined : (reply.error ?? "It did not reach Sandook. Check the connection.");
  upload.onEnd?.(refusal);
  if (refusal) {
    show(row, "bad", status ? "Refused" : "Not sent", refusal);
    if (!upload.onEnd && (!status || status >= 500)) offerRetry(upload, row);
    return;
  }
  row.querySelector(".upload-name").href = `${root}/documents/${reply.id}`;
  if (status === 409) {
    show(row, "", "Already here");
  } else if (reply.restored) {
    show(row, "good", "Restored", "It was in the trash.");
  } else {
    show(row, "busy", "Reading");
    reading.set(reply.id, row);
    polling ??= setTimeout(poll, POLL_MS);
  }
  document.dispatchEvent(new Event("sandook:changed"));
}

async function poll() {
  if (document.hidden) return document.addEventListener("visibilitychange", poll, { once: true });
  const ids = [...reading.keys()].slice(0, 200);
  try {
    const response = await fetch(`${root}/api/documents/?page_size=200&id__in=${ids}`);
    const { results } = await response.json();
    for (const id of ids) settle(id, results.find((doc) => doc.id === id));
  } catch {
    // The server may be restarting. The next round tries again.
  }
  polling = reading.size ? setTimeout(poll, POLL_MS) : undefined;
}

function settle(id, doc) {
  if (doc?.status === "processing") return;
  const row = reading.get(id);
  reading.delete(id);
  if (!doc) show(row, "good", "Stored");
  else if (doc.status === "ready") show(row, "good", "Ready", doc.status_detail);
  else show(row, "warn", "Stored, not read", doc.status_detail);
}

async function addFolder(entry) {
  if (LITTER.test(entry.name)) return 0;
  try {
    if (entry.isFile) {
      add([await new Promise((resolve, reject) => entry.file(resolve, reject))]);
      return 1;
    }
    const folder = entry.createReader();
    let found = 0;
    for (let batch; (batch = await new Promise((resolve, reject) => folder.readEntries(resolve, reject))).length; ) {
      for (const child of batch) found += await addFolder(child);
    }
    return found;
  } catch {
    show(newRow(entry.name), "bad", "Not sent", "The browser could not open it.");
    return 1;
  }
}

function acceptDrops() {
  const hint = document.getElementById("drop-hint");
  const carriesFiles = (event) => event.dataTransfer?.types.includes("Files");
  let fromThisPage = false; // Dragging a page's picture would otherwise upload it.
  document.addEventListener("dragstart", () => (fromThisPage = true));
  document.addEventListener("dragend", () => (fromThisPage = false));
  document.addEventListener("dragover", (event) => {
    if (fromThisPage || !carriesFiles(event)) return;
    event.preventDefault();
    hint.hidden = false;
  });
  document.addEventListener("dragleave", (event) => (hint.hidden ||= !event.relatedTarget));
  document.addEventListener("drop", (event) => {
    if (fromThisPage || !carriesFiles(event)) return;
    event.preventDefault();
    hint.hidden = true;
    for (const item of event.dataTransfer.items) {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) addFolder(entry).then((found) => found || show(newRow(entry.name), "", "No files in it"));
      else if (item.kind === "file") add([item.getAsFile()]);
    }
  });
}

if (tray) {
  acceptDrops();
  document.addEventListener("sandook:upload", ({ detail }) => {
    enqueue(detail);
    reveal();
  });
  document.addEventListener("change", ({ target }) => {
    if (!target.matches("[data-upload]")) return;
    add([...target.files].filter((file) => !file.webkitRelativePath.split("/").slice(1).some((part) => LITTER.test(part))));
    reveal();
    target.value = "";
  });
  tray.querySelector("[data-clear]").addEventListener("click", () => {
    for (const row of tray.querySelectorAll("li")) if (!row.querySelector(".busy")) row.remove();
    tray.hidden = !tray.querySelector("li");
    summariseSoon();
  });
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
}
