import { ask } from "./jobs.js";
import { Panel, point, size } from "./panel.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.focus();
}

for (const [index, tab] of tabs.entries()) {
  tab.addEventListener("click", () => select(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) select(tabs.at((index + step) % tabs.length));
  });
}

// A file dropped beside its zone would replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.target.type !== "file" && event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}

const hide = new Panel("hide", async (job) => {
  const { photo: { files: [photo] }, file, goal, key, password, again, recipient } = hide.fields;
  if (!file.files.length && !message().size) throw new Error("type a text, or add a file");
  if (key.value === "password" && password.value !== again.value) throw new Error("the two passwords differ");
  const keys = { password: { password: password.value }, recipient: { recipient: recipient.value }, none: { password: null } };
  const fields = { goal: goal.value, name: file.files[0]?.name, ...keys[key.value] };
  const done = await job("hide", fields, { photo, message: message() });
  const { stego } = done.files;

  hide.offer(stego, `${photo.name.replace(/\.[^.]*$/, "")}-1.${done.format}`);
  hide.show("summary", `Hid ${size(message().size)} with ${done.method}, at ${done.psnr.toFixed(1)} dB, and read it back.`);
  hide.show("exposure", done.exposure.replaceAll("`", ""));
  hide.show("sharing", done.sharing);
  hide.find(".comparison").hidden = true;
  hide.finish();

  // The download stays even if no comparison can be made.
  const compared = await job("compare", {}, { photo, stego }).catch(() => null);
  if (!compared) return;
  for (const [name, picture] of Object.entries(compared.files)) point(hide.find(`[data-picture=${name}]`), picture);
  hide.show("magnification", `${compared.magnification} times as strong`);
  hide.find(".comparison").hidden = false;
});

function message() {
  return hide.fields.file.files[0] ?? new Blob([hide.fields.text.value]);
}

let room = "Choose a photo to see its room.";
let measuring = new AbortController();

/** `room` is a number of bytes, or the words for why there is none. */
function showRoom() {
  const { file, text, remove } = hide.fields;
  text.disabled = file.files.length > 0;
  remove.hidden = !text.disabled;
  const used = message().size;
  const known = typeof room === "number";
  hide.find("meter").value = known ? used / Math.max(room, 1) : 0;
  hide.fields.room.value = known ? `${size(used)} of ${size(room)}${used > room ? ": it fits only if it compresses" : ""}` : room;
}

async function measure() {
  const [photo] = hide.fields.photo.files;
  measuring.abort();
  const { signal } = (measuring = new AbortController());
  room = photo ? "Measuring…" : "Choose a photo to see its room.";
  showRoom();
  if (!photo) return;
  const found = await ask("capacity", { goal: hide.fields.goal.value }, { photo }, { signal }).catch((error) => error);
  if (signal.aborted) return;
  room = found.message ?? (found.bytes || "This photo is too small or too narrow for that.");
  showRoom();
}

hide.form.addEventListener("input", showRoom);
hide.form.addEventListener("change", ({ target }) => (["photo", "goal"].includes(target.name) ? measure() : showRoom()));
hide.fields.remove.addEventListener("click", () => {
  hide.fields.file.value = "";
  for (const type of ["input", "change"]) hide.fields.file.dispatchEvent(new Event(type, { bubbles: true }));
  hide.fields.text.focus();
});
hide.find("[name=slider]").addEventListener("input", ({ target }) => {
  hide.find(".pictures").style.setProperty("--split", `${target.value}%`);
});
hide.find("[name=difference]").addEventListener("change", ({ target }) => {
  hide.find("[data-picture=difference]").hidden = !target.checked;
});

const reveal = new Panel("reveal", async (job) => {
  const { photo, key, password, identity } = reveal.fields;
  const files = Object.fromEntries([...photo.files].map((file, index) => [`photo ${index}`, file]));
  if (key.value === "identity") [files.identity] = identity.files;
  const found = await job("reveal", { password: key.value === "password" ? password.value : null }, files);
  reveal.offer(found.files.message, found.name);
  reveal.show("text", found.is_text ? await found.files.message.text() : "");
  reveal.find("pre").hidden = !found.is_text;
  reveal.finish();
});

const detect = new Panel("detect", async (job) => {
  const found = await job("detect", {}, { photo: detect.fields.photo.files[0] });
  const score = found.score === null ? "" : `The score is ${found.score.toFixed(2)}, where 1 raises an alarm. `;
  detect.show("verdict", found.verdict === "stego" ? "It holds a message" : found.verdict);
  detect.show("reason", score + (found.reason && `Reason: ${found.reason}.`));
  detect.show("blind-spots", found.blind_spots);
  detect.finish();
});
