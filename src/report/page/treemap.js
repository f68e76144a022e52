// Draws two levels of groups as rectangles whose areas are their sizes.
import { paint } from "./build.js";
import { button, counted, element, formatBytes } from "./dom.js";

const CAPTION_HEIGHT = 23;
const FRAME = 3;

// Fills the box with strips along its shorter side. A strip grows while that makes its worst tile squarer, as
// in Bruls, Huizing and van Wijk's squarified treemaps.
function layOut(allGroups, box) {
  const groups = allGroups.filter((group) => group.bytes > 0);
  const scale = (box.width * box.height) / groups.reduce((sum, group) => sum + group.bytes, 0);
  const areas = groups.map((group) => group.bytes * scale);
  const tiles = [];
  let { left, top, width, height } = box;
  while (tiles.length < groups.length && width > 0 && height > 0) {
    const start = tiles.length;
    const side = Math.min(width, height);
    const worst = (sum, smallest) =>
      Math.max((areas[start] * side ** 2) / sum ** 2, sum ** 2 / (smallest * side ** 2));
    let end = start + 1;
    let sum = areas[start];
    while (end < areas.length && worst(sum + areas[end], areas[end]) <= worst(sum, areas[end - 1]))
      sum += areas[end++];

    const upright = width >= height;
    const thickness = sum / side;
    for (let i = start, along = 0; i < end; along += areas[i++] / thickness) {
      const length = areas[i] / thickness;
      const place = upright
        ? { left, top: top + along, width: thickness, height: length }
        : { left: left + along, top, width: length, height: thickness };
      tiles.push({ group: groups[i], place });
    }
    if (upright) [left, width] = [left + thickness, width - thickness];
    else [top, height] = [top + thickness, height - thickness];
  }
  return tiles;
}

function dress(tile, group, place) {
  for (const [side, pixels] of Object.entries(place)) tile.style[side] = `${pixels}px`;
  if (place.width > 44 && place.height > 20) {
    const caption = element("span", "caption", element("span", "name", group.name));
    if (place.height > 40 && place.width > 70)
      caption.append(element("span", "amount", formatBytes(group.bytes)));
    tile.append(caption);
  }
  if (group.isFile) tile.dataset.asset = group.assets[0];
  return paint(tile, group.mainType);
}

export function drawTreemap(container, parent, onChoose) {
  const box = { left: 0, top: 0, width: container.clientWidth, height: container.clientHeight };
  const tiles = layOut(parent.contents, box).map(({ group, place }, index) => {
    const tile = dress(
      button("tile", () => onChoose(group)),
      group,
      place,
    );
    tile.tabIndex = index === 0 ? 0 : -1;
    tile.title = `${group.name}\n${formatBytes(group.bytes)}${group.isFile ? "" : `, ${counted(group.assets.length, "asset")}`}`;
    tile.setAttribute("aria-label", tile.title);
    if (!group.isFile && place.width > 70 && place.height > 60) {
      const inside = {
        left: FRAME,
        top: CAPTION_HEIGHT,
        width: place.width - 2 * FRAME,
        height: place.height - CAPTION_HEIGHT - FRAME,
      };
      tile.classList.add("open");
      tile.append(
        ...layOut(group.contents, inside).map((inner) =>
          dress(element("span", "tile"), inner.group, inner.place),
        ),
      );
    }
    return tile;
  });
  const empty = element(
    "p",
    "faint",
    parent.assets.length === 0 ? "No asset matches." : "These assets take no space of their own.",
  );
  container.replaceChildren(...(tiles.length > 0 ? tiles : [empty]));
}
