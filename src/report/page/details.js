// The row that stands for an asset in any list, and the panel about the chosen one.
import {
  aliases,
  build,
  chainTo,
  closureOf,
  copies,
  needsOf,
  packOf,
  paint,
  sumOf,
  typeOf,
  usersOf,
} from "./build.js";
import { button, counted, element, formatBytes, formatCount, pagedList } from "./dom.js";

// The choice lives in the address, so that Back works and a link can name an asset.
export function choose(asset) {
  location.hash = build.guid[asset];
}

// Where a path has to wrap, it does so after a slash.
const breakable = (path) => path.split(/(?<=\/)/).flatMap((part) => [part, element("wbr")]);

export function assetRow(asset, bytes, note) {
  const row = button(
    "row",
    () => choose(asset),
    paint(element("span", "swatch"), build.type[asset]),
    element("span", "name path", ...breakable(build.path[asset])),
  );
  if (note) row.append(element("span", "name note", note));
  row.append(element("span", "amount", formatBytes(bytes)));
  row.dataset.asset = asset;
  return row;
}

export const fact = (term, value) => [element("dt", "", term), element("dd", "name", value)];

function relatives(id, heading, assets, sizes, remark) {
  const section = element("section", "", element("h3", "", heading));
  section.id = id;
  if (remark) section.append(element("p", "faint", remark));
  section.append(pagedList(assets, (asset) => assetRow(asset, sizes[asset])));
  return section;
}

function whySection(asset, sizes) {
  const chain = chainTo(asset);
  const inCycle = usersOf(chain[0]).length > 0;
  const alone = inCycle
    ? "Only its own cycle leads to it, so a chain starts here."
    : "Nothing depends on it, so a chain starts here.";
  const start = inCycle ? "a cycle that nothing else depends on" : "an asset that nothing depends on";
  return chain.length > 1
    ? relatives("why", "Why it ships", chain, sizes, `The shortest chain from ${start}:`)
    : relatives("why", "Why it ships", [], sizes, alone);
}

export function describeAsset(asset, sizes) {
  const largestFirst = (assets) => assets.sort((a, b) => sizes[b] - sizes[a] || a - b);
  const needs = largestFirst(needsOf(asset));
  const users = usersOf(asset);
  const closure = closureOf(asset);
  const original = build.original[asset];
  const twins = [original, ...(copies.get(original) ?? [])].filter((other) => other !== asset);

  const heading = element("h2", "name", ...breakable(build.path[asset]));
  heading.tabIndex = -1;
  const facts = [
    ["Type", typeOf(asset)],
    ["Unpacked", formatBytes(build.size[asset])],
    ["In its pack", formatBytes(build.stored[asset]) + (twins.length > 0 ? ", shared" : "")],
    ["Pack", packOf(asset)],
    ["GUID", build.guid[asset]],
    ...(aliases.get(asset) ?? []).map((text) => ["Also named", text]),
  ];
  const withNeeds = `With all that it leads to: ${counted(closure.length, "asset")}, ${formatBytes(sumOf(closure, build.size))} unpacked.`;
  return [
    heading,
    element("dl", "", ...facts.flatMap(([term, value]) => fact(term, value))),
    whySection(asset, sizes),
    relatives(
      "needs",
      `Depends on (${formatCount(needs.length)})`,
      needs,
      sizes,
      needs.length > 0 && withNeeds,
    ),
    relatives("users", `Used by (${formatCount(users.length)})`, users, sizes),
    twins.length > 0 ? relatives("twins", `Same bytes as (${formatCount(twins.length)})`, twins, sizes) : "",
  ];
}

export function describeNothing() {
  const keys = [
    ["/", "Search"],
    ["Arrows", "Move in the treemap or a list"],
    ["Enter", "Open"],
    ["Escape", "Go up, or clear the search"],
  ];
  return [
    element("h2", "", "Choose an asset"),
    element("p", "faint", "to see why it ships, what it depends on and what uses it."),
    element("dl", "", ...keys.flatMap(([term, value]) => fact(term, value))),
  ];
}
