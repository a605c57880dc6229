// The zoomable treemap. Layers that have room show what they hold; others show their mix of kinds.
const headingHeight = 19;
const leastTileArea = 60;

function readTree([label, bytes, content], parent) {
  const node = { label, bytes, parent, children: [], kinds: data.kinds.map(() => 0) };
  if (Array.isArray(content)) {
    node.children = content.map((child) => readTree(child, node)).sort((a, b) => b.bytes - a.bytes);
  } else {
    for (let outer = node; outer; outer = outer.parent) outer.kinds[content] += bytes;
  }
  return node;
}

// Fills rows along the shorter side for as long as that brings their tiles closer to squares.
function squarify(nodes, { x, y, width, height }) {
  const boxes = [];
  let left = nodes.reduce((sum, node) => sum + node.bytes, 0);
  for (let first = 0, end; first < nodes.length; first = end) {
    const wide = width >= height;
    const [side, depth] = wide ? [height, width] : [width, height];
    const worst = (sum, last) => {
      const shape = (side * left) / (depth * sum * sum);
      return Math.max(shape * nodes[first].bytes, 1 / (shape * nodes[last].bytes));
    };
    let sum = nodes[first].bytes;
    for (end = first + 1; end < nodes.length; sum += nodes[end++].bytes) {
      if (worst(sum + nodes[end].bytes, end) > worst(sum, end - 1)) break;
    }
    const thickness = (depth * sum) / left;
    let along = 0;
    for (const node of nodes.slice(first, end)) {
      const length = (side * node.bytes) / sum;
      boxes.push(wide ? { x, y: y + along, width: thickness, height: length }
                      : { x: x + along, y, width: length, height: thickness });
      along += length;
    }
    if (wide) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
    left -= sum;
  }
  return boxes;
}

// The children that are large enough to see, and one more that stands for the others.
function visibleChildren(node, box, atLeast) {
  const leastBytes = (node.bytes * leastTileArea) / (box.width * box.height);
  const large = node.children.filter((child, index) => index < atLeast || child.bytes >= leastBytes);
  const children = node.children.slice(large.length);
  if (children.length < 2) return node.children;
  const sum = (amount) => children.reduce((total, child) => total + amount(child), 0);
  return large.concat({
    label: `${countText(children.length)} smaller items`,
    bytes: sum((child) => child.bytes),
    kinds: data.kinds.map((_, index) => sum((child) => child.kinds[index])),
    parent: node,
    children,
    isRest: true,
  });
}

function addTile(node, box, zoomed) {
  if (box.width < 1.5 || box.height < 1.5) return;
  const opens = node.children.length > 0 && !node.isRest && box.width > 70 && box.height > 56;
  const tile = make("div", opens ? "tile frame" : "tile");
  tile.style.cssText =
    `left:${box.x}px;top:${box.y}px;width:${box.width - 1}px;height:${box.height - 1}px`;
  if (opens) {
    const size = box.width > 70 + 7 * node.label.length ? sizeText(node.bytes) : "";
    tile.append(make("div", "cut", node.label, " ", make("span", "muted", size)));
  } else {
    tile.append(kindStrip(node.kinds));
    const fits = box.width > Math.min(44, 10 + 7 * node.label.length);
    if (fits && box.height > 20) tile.append(make("div", "cut", node.label));
    if (box.width > 60 && box.height > 36) tile.append(make("div", "cut", sizeText(node.bytes)));
  }
  const layer = node.children.length > 0 ? node : node.parent;
  if (layer && layer !== zoomed) {
    tile.classList.add("zooms");
    tile.onclick = () => showTreemap(layer);
    tile.onkeydown = (event) => event.key === "Enter" && showTreemap(layer);
    if (node.parent === zoomed) tile.tabIndex = 0;
  }
  byId("treemap").append(withTip(tile, () => describeBytes(node.label, node.bytes, node.kinds)));
  if (!opens) return;
  addChildren(node, zoomed, { x: box.x + 3, y: box.y + headingHeight,
                              width: box.width - 6, height: box.height - headingHeight - 3 });
}

function addChildren(node, zoomed, box) {
  const children = visibleChildren(node, box, node === zoomed ? 100 : 0);
  squarify(children, box).forEach((part, index) => addTile(children[index], part, zoomed));
}

function showTreemap(zoomed) {
  const [map, trail] = [byId("treemap"), byId("trail")];
  map.replaceChildren();
  trail.replaceChildren();
  byId("tip").hidden = true;
  for (let node = zoomed; node; node = node.parent) {
    const step = make("button", "", node.label);
    step.disabled = node === zoomed;
    step.onclick = () => showTreemap(node);
    trail.prepend(node.parent ? " › " : "", step);
  }
  trail.append(" ", sizeText(zoomed.bytes));
  addChildren(zoomed, zoomed, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight });
  onresize = () => showTreemap(zoomed);
}
