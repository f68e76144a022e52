// Connects the controls to the treemap, the list and the details.
import { allAssets, build, colouredTypes, copies, measures, paint, search, sumOf, typeOf } from "./build.js";
import { assetRow, choose, describeAsset, describeNothing, fact } from "./details.js";
import { button, byId, counted, element, formatBytes, formatCount, pagedList, useArrowKeys } from "./dom.js";
import { Group } from "./groups.js";
import { drawTreemap } from "./treemap.js";

const setting = (name) => byId(name).querySelector(":checked").value;
const savedBy = (original, sizes) => copies.get(original).length * sizes[original];
const focusFirst = (id) => byId(id).querySelector("button")?.focus();

const largestFirstBy = {};
let trail = []; // From the whole build down to the group that is shown.
let chosen = -1;

function markChosen() {
  for (const old of document.querySelectorAll("[data-asset][aria-current]"))
    old.removeAttribute("aria-current");
  for (const now of document.querySelectorAll(`#explore [data-asset="${chosen}"]`))
    now.setAttribute("aria-current", "true");
}

function showList() {
  const { assets, bytes } = trail.at(-1);
  const sizes = build[setting("measure")];
  if (setting("listing") === "assets") {
    byId("count").value = `${counted(assets.length, "asset")}, ${formatBytes(bytes)}`;
    byId("list").replaceChildren(pagedList(assets, (asset) => assetRow(asset, sizes[asset], typeOf(asset))));
  } else {
    const originals = [...new Set(Array.from(assets, (asset) => build.original[asset]))].filter((asset) =>
      copies.has(asset),
    );
    originals.sort((a, b) => savedBy(b, sizes) - savedBy(a, sizes));
    const saved = originals.reduce((sum, asset) => sum + savedBy(asset, sizes), 0);
    byId("count").value =
      `${counted(originals.length, "set")} of identical assets, each stored once, which saves ${formatBytes(saved)}`;
    const row = (asset) =>
      assetRow(
        asset,
        savedBy(asset, sizes),
        `${formatCount(copies.get(asset).length + 1)} × ${formatBytes(sizes[asset])}, saves`,
      );
    byId("list").replaceChildren(pagedList(originals, row));
  }
  byId("list").scrollTop = 0;
  markChosen();
}

function showTreemap() {
  const focused = byId("treemap").contains(document.activeElement);
  drawTreemap(byId("treemap"), trail.at(-1), (group) =>
    group.isFile ? choose(group.assets[0]) : showTrail([...trail, group]),
  );
  if (focused) focusFirst("treemap");
  markChosen();
}

function showTrail(groups) {
  trail = groups;
  const focused = byId("trail").contains(document.activeElement);
  const steps = groups.map((group, depth) =>
    button("name", () => showTrail(groups.slice(0, depth + 1)), group.name),
  );
  byId("trail").replaceChildren(...steps.flatMap((step) => [element("span", "faint", "›"), step]).slice(1));
  if (focused) steps.at(-1).focus();
  showList();
  showTreemap();
}

function showTop() {
  const measure = setting("measure");
  const sizes = measures[measure];
  largestFirstBy[measure] ??= allAssets.toSorted((a, b) => sizes[b] - sizes[a] || a - b);
  const text = byId("search").value.trim();
  showTrail([
    Group.top(
      text ? "Matches" : "All assets",
      search(largestFirstBy[measure], text),
      sizes,
      setting("grouping"),
    ),
  ]);
}

function showChosen() {
  chosen = build.guid.indexOf(location.hash.slice(1));
  const panel = byId("details");
  const focused = panel.contains(document.activeElement);
  panel.replaceChildren(
    ...(chosen < 0 ? describeNothing() : describeAsset(chosen, build[setting("measure")])),
  );
  panel.scrollTop = 0;
  if (focused) panel.firstChild.focus();
  markChosen();
}

function showHeader() {
  document.title = `${build.title} - assetc report`;
  byId("title").textContent = build.title;
  byId("build-id").textContent = `Build ${build.id}`;
  const totals = [
    ["Assets", formatCount(allAssets.length)],
    ["Unpacked", formatBytes(sumOf(allAssets, measures.size))],
    [`In ${counted(build.packNames.length, "pack")}`, formatBytes(sumOf(allAssets, measures.stored))],
    ["Duplicates", formatCount(allAssets.filter((asset) => build.original[asset] !== asset).length)],
  ];
  byId("totals").append(...totals.map(([term, value]) => element("div", "", ...fact(term, value))));
  const legend = colouredTypes.map((type) => [type, build.typeNames[type]]);
  if (build.typeNames.length > legend.length) legend.push([-1, "other"]);
  byId("legend").append(
    ...legend.map(([type, name]) =>
      element("li", "", paint(element("span", "swatch"), type), element("span", "name", name)),
    ),
  );
}

function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  byId("theme").setAttribute("aria-pressed", dark);
}

function onKey(event) {
  const box = byId("search");
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  if (event.target === box && (event.key === "ArrowDown" || event.key === "Enter")) {
    focusFirst("list");
  } else if (event.target !== box && event.key === "/") {
    box.focus();
    box.select();
  } else if (event.key === "Escape" && trail.length > 1) {
    showTrail(trail.slice(0, -1));
    if (document.activeElement === document.body) focusFirst("treemap");
  } else if (event.key === "Escape" && box.value) {
    box.value = "";
    box.focus();
    showTop();
  } else {
    return;
  }
  event.preventDefault();
}

const systemDark = matchMedia("(prefers-color-scheme: dark)");
setDark(systemDark.matches);
systemDark.addEventListener("change", () => setDark(systemDark.matches));
byId("theme").addEventListener("click", () => setDark(!document.documentElement.classList.contains("dark")));
byId("search").addEventListener("input", showTop);
byId("grouping").addEventListener("change", showTop);
byId("measure").addEventListener("change", showTop);
byId("measure").addEventListener("change", showChosen);
byId("listing").addEventListener("change", showList);
addEventListener("keydown", onKey);
addEventListener("hashchange", showChosen);
addEventListener("resize", showTreemap);
useArrowKeys(byId("treemap"));

showHeader();
showTop();
showChosen();
