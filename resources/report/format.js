// The report's data, and the helpers that turn it into text and elements. Strings are only ever
// appended as text nodes, so no name can become markup.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function make(tag, className, ...content) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...content);
  return element;
}

// The same rounding as Tare's text report.
function sizeText(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  let amount = bytes / 1000;
  let unit = 0;
  for (; amount >= 999.95; ++unit) amount /= 1000;
  const digits = unit >= 2 && amount < 99.995 ? 2 : 1;
  return `${amount.toFixed(digits)} ${["kB", "MB", "GB", "TB", "PB", "EB"][unit]}`;
}

const countText = (count) => count.toLocaleString("en-US");
const exactText = (bytes) => `${countText(bytes)} ${bytes === 1 ? "byte" : "bytes"}`;

function percentText(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return `${(share * 100).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

function changeText(before, after) {
  if (before === after) return "0%";
  if (before === 0) return "new";
  return (after < before ? "−" : "+") + percentText(Math.abs(after / before - 1));
}

function withTip(element, describe) {
  const tip = byId("tip");
  element.onpointermove = (event) => {
    tip.textContent = describe(event);
    tip.hidden = false;
    tip.style.left = "0";
    const below = event.clientY + 18;
    const fitsBelow = below + tip.offsetHeight < innerHeight;
    tip.style.top = `${fitsBelow ? below : event.clientY - tip.offsetHeight - 8}px`;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  };
  element.onpointerleave = () => (tip.hidden = true);
  return element;
}

const sizeElement = (bytes, className, sign = "") =>
  withTip(make("span", className, sign + sizeText(bytes)), () => exactText(bytes));

function kindElement(kind, className = "") {
  const element = make("span", `${className} ${kind.waste ? "waste" : ""}`);
  element.style.backgroundColor = kind.colour;
  return element;
}

// Takes bytes in the order of data.kinds, and gives the kinds that have any, waste first.
const presentKinds = (amounts) =>
  data.kinds
    .map((kind, index) => ({ ...kind, bytes: amounts[index] }))
    .filter((kind) => kind.bytes > 0)
    .sort((a, b) => b.waste - a.waste || b.bytes - a.bytes);

function kindStrip(amounts) {
  const strip = make("span", "strip");
  for (const kind of presentKinds(amounts)) {
    strip.appendChild(kindElement(kind)).style.flex = `${kind.bytes} 0 0`;
  }
  return strip;
}

const describeBytes = (label, bytes, amounts) =>
  [
    label,
    `${exactText(bytes)}, ${percentText(bytes / data.now.fileBytes)} of the model`,
    ...presentKinds(amounts).map((kind) => `${kind.title}: ${sizeText(kind.bytes)}`),
  ].join("\n");
