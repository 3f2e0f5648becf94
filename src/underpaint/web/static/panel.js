// What the three panels share: dropped files, the choice of key, progress, errors and the result.

import { ask } from "./jobs.js";

export function size(bytes) {
  const [unit, scale] = bytes >= 1e6 ? ["MB", 1e6] : bytes >= 1e4 ? ["kB", 1e3] : ["bytes", 1];
  return `${(bytes / scale).toLocaleString("en", { maximumFractionDigits: 1 })} ${unit}`;
}

/** Points an image or a link at a blob, and frees the one before. */
export function point(element, blob) {
  const attribute = element.tagName === "A" ? "href" : "src";
  URL.revokeObjectURL(element[attribute]);
  element[attribute] = URL.createObjectURL(blob);
}

export class Panel {
  #job = new AbortController();

  /** `work` is given a function that asks for a job, and fills in the result. */
  constructor(id, work) {
    this.root = document.getElementById(id);
    this.find(".outcome").prepend(document.getElementById("news").content.cloneNode(true));
    this.form = this.find("form");
    this.fields = this.form.elements;
    this.form.addEventListener("input", () => this.clear());
    this.form.addEventListener("change", () => this.#showKey());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#run(work);
    });
    for (const zone of this.root.querySelectorAll(".drop")) this.#watch(zone);
    this.#showKey();
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  show(name, text) {
    this.find(`[data-show=${name}]`).textContent = text;
  }

  offer(blob, name) {
    const link = this.find(".download");
    point(link, blob);
    link.download = name;
    link.textContent = `Download ${name} (${size(blob.size)})`;
  }

  /** A result never stands beside inputs that it was not made from. */
  clear() {
    this.#job.abort();
    this.#only(".waiting");
  }

  finish() {
    this.#only(".result");
    this.find(".result").focus();
  }

  fail(error) {
    if (error.name === "AbortError") return;
    this.find("[role=alert]").textContent = error.message;
    this.#only("[role=alert]");
    this.find("[role=alert]").scrollIntoView({ block: "nearest" });
  }

  #only(shown) {
    for (const part of this.find(".outcome").children) part.hidden = !part.matches(shown);
  }

  async #run(work) {
    this.clear();
    const { signal } = (this.#job = new AbortController());
    const bar = this.find("progress");
    const progress = ({ stage, done, total }) => {
      this.find("[role=status]").textContent = `${stage}…`;
      if (total > 1) bar.value = done / total;
      else bar.removeAttribute("value");
    };
    progress({ stage: "Sending" });
    this.#only(".working");
    bar.scrollIntoView({ block: "nearest" });
    await work((...job) => ask(...job, { signal, progress })).catch((error) => this.fail(error));
  }

  #showKey() {
    for (const part of this.root.querySelectorAll("[data-key]")) {
      part.hidden = part.dataset.key !== this.fields.key.value;
      for (const input of part.querySelectorAll("input")) input.disabled = part.hidden;
    }
  }

  // The file input covers its zone, so the browser itself takes the drop.
  #watch(zone) {
    const [input, caption, picture] = ["input", "small", "img"].map((tag) => zone.querySelector(tag));
    for (const type of ["dragenter", "dragleave", "drop"]) {
      input.addEventListener(type, () => zone.classList.toggle("over", type === "dragenter"));
    }
    input.addEventListener("change", async () => {
      const [photo, ...others] = input.files;
      caption.textContent = others.length ? `${input.files.length} photos` : photo ? `${photo.name}, ${size(photo.size)}` : "";
      if (!picture) return;
      picture.hidden = true;
      if (!photo || others.length) return;
      try {
        const { width, height, files } = await ask("thumbnail", {}, { photo });
        if (input.files[0] !== photo) return;
        caption.textContent += `, ${width}×${height}`;
        point(picture, files.picture);
        picture.hidden = false;
      } catch (error) {
        if (input.files[0] === photo) this.fail(error);
      }
    });
  }
}
