// Fills the page's sections.
const canSave = data.findings.length > 0;

function showHeader() {
  document.title = `${data.name}: ${sizeText(data.now.fileBytes)}`;
  byId("name").textContent = data.name;
  byId("about").textContent = ["", data.nodes, data.producer.trim() || []].flat().join(" · ");
  byId("headline").textContent = data.headline.replace(/(\d) (\w?B)\b/g, "$1\u00a0$2");
  byId("footer").textContent = `Made by Tare ${data.version}. Sizes are decimal: 1 MB is 1,000,000 bytes.`;
  const amounts = data.kinds.map((kind) => kind.bytes);
  byId("ledger").append(...kindStrip(amounts).children);
  withTip(byId("ledger"), () => describeBytes(data.name, data.now.fileBytes, amounts));
  for (const kind of presentKinds(amounts)) {
    byId("legend").append(
      make("li", "", kindElement(kind, "swatch"), kind.title, " ", sizeElement(kind.bytes, "muted")));
  }
}

const passOptions = (passes) => (passes.length > 0 ? `--only ${passes.join(",")}` : "--preset none");

function showFindings() {
  for (const finding of data.findings) {
    const title = make("p", "", make("strong", "", finding.title), make("span", "tag", finding.fidelity));
    if (finding.fileOnly) title.append(make("span", "tag", "file size only"));
    title.append(make("code", "tag", passOptions(finding.passes)));
    const text = make("div", "", title, make("p", "muted", finding.explanation));
    if (finding.warning) text.append(make("p", "warning", "Warning: ", finding.warning));
    byId("findings").append(make("div", "finding", sizeElement(finding.saving, "good", "−"), text));
  }
  const [before, after] = [data.now.fileBytes, data.after.fileBytes];
  if (!canSave) return byId("total").append("Nothing, without changing what the model computes.");
  byId("total").append(
    "Savings overlap. All fixes that keep names and layers, together: ", sizeElement(before), " → ", sizeElement(after, "good"),
    ` (${changeText(before, after)})`,
    make("code", "", `tare optimize MODEL -o OUT ${passOptions(data.allPasses)}`));
}

function showRollups() {
  for (const [by, bars] of Object.entries(data.rollups)) {
    if (bars.length < 2) continue;
    const note = bars[0].after === null ? "" : "The thin bar is after all fixes";
    byId("rollups").append(
      make("section", "", make("h2", "", `Bytes by ${by}`, make("small", "", note)), barChart(bars)));
  }
}

const tableRow = (tag, className, ...cells) =>
  make("tr", className, ...cells.map((cell) => make(tag, "", cell)));

// A size that may be only a lower bound. One of 0 says nothing.
const estimateElement = (bytes, isLowerBound) =>
  isLowerBound && bytes === 0 ? "unknown" : sizeElement(bytes, "", isLowerBound ? "at least " : "");

function showMemory() {
  const table = byId("memory");
  table.append(tableRow("th", "", "", "Now", ...(canSave ? ["After all fixes", ""] : [])));
  for (const [title, key, className] of [
    ["File size", "fileBytes", "main"],
    ["Memory", "memoryBytes", "main"],
    ["Weights", "weightBytes", "part"],
    ["Peak activations", "peakBytes", "part"],
  ]) {
    const [before, after] = [data.now[key], data.after[key]];
    const change = make("span", after < before ? "good" : "muted", changeText(before, after));
    const cell = (estimate) => estimateElement(estimate[key], estimate.lacks[key]);
    table.append(tableRow("td", className, title, cell(data.now), ...(canSave ? [cell(data.after), change] : [])));
  }
  byId("assumptions").textContent = [
    data.sizes.length > 0 ? `For ${data.sizes.join(", ")}.` : [],
    "Scratch space and the runtime's own overhead are not counted.",
    data.unknowns,
  ].flat().join(" ");
  byId("live").append(
    data.now.steps.length > 0 ? memoryChart(data.now, canSave ? data.after : null) : "No node runs.");
}

function showCost() {
  const row = (className, label, cost) =>
    tableRow("td", className, label, cost.parameters, cost.multiplyAdds,
      estimateElement(cost.activationBytes, cost.lacksActivationBytes));
  byId("cost").append(
    tableRow("th", "", "", "Parameters", "Multiply-adds", "Activations"),
    row("main", "Whole model", data.now.total));
  for (const [name, depth, cost] of data.layers) {
    byId("cost").appendChild(row("", name, cost)).firstChild.style.paddingLeft = `${16 * depth}px`;
  }
}

function showLossy() {
  byId("fewer-bits").hidden = data.lossy.length === 0;
  for (const choice of data.lossy) {
    byId("lossy").append(
      tableRow("td", "", make("code", "", `--preset ${choice.preset}`), sizeElement(choice.file_bytes),
        make("span", choice.advised ? "good" : "muted", changeText(data.now.fileBytes, choice.file_bytes))));
  }
}

function showResult({ bytes, verdict, needs, curve, weights, predicted_error: error }) {
  byId("result").hidden = false;
  byId("verdict").append(sizeElement(data.now.fileBytes), " → ", sizeElement(bytes, "good"), `. ${verdict} ${needs}`);
  if (curve.some((point) => point.error > 0)) byId("curve").append(curveChart(curve, { bytes, error }));
  byId("precisions").parentElement.hidden = weights.length === 0;
  byId("precisions").append(tableRow("th", "", "Layer", "Weight", "Bits", "Form", "Share of the error"));
  for (const weight of weights) {
    const form = weight.block > 0 ? `${weight.form}, blocks of ${weight.block}` : weight.form;
    const share = weight.error_share === null ? "" : percentText(weight.error_share);
    byId("precisions").append(tableRow("td", "", weight.layer, weight.name, `${weight.bits}`, form, share));
  }
}

function followTheme() {
  const classes = document.documentElement.classList;
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => classes.toggle("dark", system.matches);
  system.onchange();
  byId("theme").onclick = () => classes.toggle("dark");
}

followTheme();
showHeader();
if (data.result) showResult(data.result);
showFindings();
showLossy();
showRollups();
showMemory();
showCost();
document.querySelector("main").hidden = false;
showTreemap(readTree(data.tree, null));
