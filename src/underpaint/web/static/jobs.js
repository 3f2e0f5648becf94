// Asking the server for a job. web/server.py describes what is sent.

const NEWLINE = 10;

/** Resolves to the answer's fields, with its files as blobs in `files`. */
export async function ask(job, fields, files, { signal, progress } = {}) {
  const sizes = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, file.size]));
  const body = new Blob([JSON.stringify({ ...fields, sizes }), "\n", ...Object.values(files)]);
  const headers = { "Content-Type": "application/x-underpaint" };
  const response = await fetch(`api/${job}`, { method: "POST", headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("no answer; underpaint serve has stopped, or the files are too large or have moved");
  });
  if (!response.ok) throw new Error(await response.text());

  const reader = response.body.getReader();
  let rest = new Uint8Array();
  for (;;) {
    const end = rest.indexOf(NEWLINE);
    if (end < 0) {
      const { value, done } = await reader.read();
      if (done) throw new Error("the answer was cut short");
      rest = new Uint8Array(await new Blob([rest, value]).arrayBuffer());
      continue;
    }
    const line = JSON.parse(new TextDecoder().decode(rest.subarray(0, end)));
    rest = rest.subarray(end + 1);
    if (line.error) throw new Error(line.error);
    if (line.sizes) return { ...line, files: await remainingFiles(reader, rest, line.sizes) };
    progress?.(line);
  }
}

async function remainingFiles(reader, first, sizes) {
  const pieces = [first];
  for (let next; !(next = await reader.read()).done; ) pieces.push(next.value);
  const whole = new Blob(pieces);
  const files = {};
  let start = 0;
  for (const [name, size] of Object.entries(sizes)) {
    // Never a type that a browser would run.
    files[name] = whole.slice(start, (start += size), "application/octet-stream");
  }
  if (start !== whole.size) throw new Error("the answer was cut short");
  return files;
}
