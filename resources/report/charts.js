// The bar charts of the roll-ups, the chart of live memory, and the curve of size against error.
function barChart(bars) {
  const most = Math.max(1, ...bars.map((bar) => Math.max(bar.bytes, bar.after ?? 0)));
  const chart = make("div", "bars");
  for (const bar of bars) {
    const track = make("div", "");
    track.appendChild(kindStrip(bar.kinds)).style.width = `${(100 * bar.bytes) / most}%`;
    const amount = make("div", "amount", sizeText(bar.bytes));
    let tip = describeBytes(bar.label, bar.bytes, bar.kinds);
    if (bar.after !== null) {
      track.appendChild(make("div", "after")).style.width = `${(100 * bar.after) / most}%`;
      const after = sizeText(bar.after);
      if (after !== amount.textContent) amount.append(make("span", "muted", ` → ${after}`));
      tip += `\nAfter all fixes: ${exactText(bar.after)}`;
    }
    for (const cell of [make("div", "cut path", make("bdi", "", bar.label)), track, amount]) {
      chart.append(withTip(cell, () => tip));
    }
  }
  return chart;
}

// Parsing the tag gives the element its namespace, which its children then take.
function makeSvg() {
  const holder = document.createElement("div");
  holder.innerHTML = "<svg></svg>";
  return holder.firstChild;
}

function addShape(svg, tag, attributes, text = "") {
  const shape = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
}

function roundStep(range) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(range / 4)));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= range / 4);
}

function memoryChart(now, after) {
  const [left, right, top, bottom] = [66, 516, 24, 214];
  const highest = Math.max(1, ...[...now.steps, ...(after?.steps ?? [])].map(([, bytes]) => bytes));
  const step = roundStep(highest);
  const most = Math.ceil(highest / step) * step;
  const y = (bytes) => bottom - ((bottom - top) * bytes) / most;
  const x = (run, index) => left + ((right - left) * index) / run.stepCount;
  const outline = (run) =>
    run.steps.map(([index, bytes]) => `V${y(bytes)}H${x(run, index + 1)}`).join("") + `H${right}`;

  const svg = makeSvg();
  svg.setAttribute("viewBox", "0 0 520 238");
  for (let bytes = 0; bytes <= most; bytes += step) {
    addShape(svg, "line", { x1: left, x2: right, y1: y(bytes), y2: y(bytes) });
    addShape(svg, "text", { x: left - 6, y: y(bytes) + 4, "text-anchor": "end" }, sizeText(bytes));
  }
  addShape(svg, "path", { class: "now", d: `M${left} ${bottom}${outline(now)}V${bottom}` });
  if (after) {
    addShape(svg, "path", { class: "after", d: `M${left} ${bottom}${outline(after)}` });
    addShape(svg, "text", { x: right, y: 12, "text-anchor": "end" }, "Dashed: after all fixes");
  }
  addShape(svg, "text", { x: left, y: 232 }, "first node");
  addShape(svg, "text", { x: right, y: 232, "text-anchor": "end" }, `node ${countText(now.stepCount)}`);
  return withTip(svg, (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const [, bytes, label] = now.steps.find(([index]) => x(now, index + 1) >= at.x) ?? now.steps.at(-1);
    return `${label}\n${sizeText(bytes)} live (${exactText(bytes)})`;
  });
}

// Errors span several decades, of which the top four are drawn.
function curveChart(curve, chosen) {
  const [left, right, top, bottom] = [66, 1016, 14, 234];
  const highest = Math.ceil(Math.log10(curve[0].error));
  const lowest = Math.min(highest - 4, Math.floor(Math.log10(chosen.error || Infinity)));
  const points = curve.filter((point, index) => index < 2 || curve[index - 1].error > 10 ** lowest);
  const [least, most] = [points[0].bytes, Math.max(points.at(-1).bytes, chosen.bytes)];
  const x = (bytes) => left + ((right - left) * (bytes - least)) / (most - least || 1);
  const y = (error) => top + ((bottom - top) * (highest - Math.max(lowest, Math.log10(error)))) / (highest - lowest);

  const svg = makeSvg();
  svg.setAttribute("viewBox", "0 0 1050 258");
  for (let decade = lowest; decade <= highest; ++decade) {
    const level = y(10 ** decade);
    addShape(svg, "line", { x1: left, x2: right, y1: level, y2: level });
    addShape(svg, "text", { x: left - 6, y: level + 4, "text-anchor": "end" }, `${Number(`1e${decade}`)}`);
  }
  const step = roundStep(most - least);
  for (let bytes = Math.ceil(least / step) * step; bytes <= most; bytes += step) {
    addShape(svg, "text", { x: x(bytes), y: 252, "text-anchor": "middle" }, sizeText(bytes));
  }
  addShape(svg, "path", { class: "curve", d: `M${points.map((at) => `${x(at.bytes)} ${y(at.error)}`).join("L")}` });
  addShape(svg, "circle", { class: "chosen", cx: x(chosen.bytes), cy: y(chosen.error), r: 5 });
  return withTip(svg, (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const point = points.findLast(({ bytes }) => x(bytes) <= at.x) ?? points[0];
    return `${sizeText(point.bytes)}: an error of about ${point.error.toPrecision(2)}`;
  });
}
