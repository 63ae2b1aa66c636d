// Saves a file that arrives in parts, each with a line of JSON in front. A file that is sent twice is saved once.
const SAVED = "saved";

export default function ({ data, setStateValue }) {
  const end = data.indexOf("\n".charCodeAt(0));
  const { token, name, part, parts } = JSON.parse(new TextDecoder().decode(data.subarray(0, end)));
  const received = tab.parcels.get(token) ?? [];
  if (received !== SAVED) {
    received[part] = data.subarray(end + 1);
    tab.parcels.set(token, received);
    if (received.filter(Boolean).length < parts) return;
    tab.parcels.set(token, SAVED);
    const href = URL.createObjectURL(new Blob(received, { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    // Some browsers read the address only after the click has returned.
    setTimeout(() => URL.revokeObjectURL(href), 30_000);
  }
  setStateValue(SAVED, true);
}
