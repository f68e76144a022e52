// The build, as html_report.cpp wrote it: one array for each property, indexed by asset number.
import { byId } from "./dom.js";

const HUES = [212, 28, 145, 340, 265, 52, 182, 95];

export const build = JSON.parse(byId("data").textContent);
export const allAssets = Uint32Array.from(build.path.keys());

export const typeOf = (asset) => build.typeNames[build.type[asset]];
export const packOf = (asset) => build.packNames[build.pack[asset]] ?? "none";
export const needsOf = (asset) => build.links.slice(build.firstLink[asset], build.firstLink[asset + 1]);
export const sumOf = (assets, sizes) => assets.reduce((sum, asset) => sum + sizes[asset], 0);

// Bytes that several assets share are in the packs once, and count for the first of them.
export const measures = {
  size: build.size,
  stored: build.stored.map((bytes, asset) => (build.original[asset] === asset ? bytes : 0)),
};

export function addTo(map, key, value) {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

export const aliases = new Map();
for (const [asset, text] of build.aliases) addTo(aliases, asset, text);

// From the first of several assets with the same bytes to the others.
export const copies = new Map();
for (const asset of allAssets) {
  if (build.original[asset] !== asset) addTo(copies, build.original[asset], asset);
}

export function usersOf(asset) {
  const users = [];
  let user = 0;
  for (let link = build.links.indexOf(asset); link >= 0; link = build.links.indexOf(asset, link + 1)) {
    while (build.firstLink[user + 1] <= link) user++;
    users.push(user);
  }
  return users;
}

export function chainTo(asset) {
  const chain = [asset];
  while (build.parent[chain.at(-1)] !== chain.at(-1)) chain.push(build.parent[chain.at(-1)]);
  return chain.reverse();
}

// The asset and all that it leads to.
export function closureOf(asset) {
  const reached = new Set([asset]);
  for (const next of reached) {
    for (const need of needsOf(next)) reached.add(need);
  }
  return [...reached];
}

let searchTexts;

// Keeps the assets that hold every word in their path, type or second names, or that have it as their GUID.
export function search(assets, text) {
  const words = text.normalize("NFC").toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return assets;
  searchTexts ??= build.path.map((path, asset) =>
    `${path} ${typeOf(asset)} ${aliases.get(asset)?.join(" ") ?? ""}`.toLowerCase(),
  );
  return words.reduce((kept, typed) => {
    const word = typed.replaceAll("\\", "/");
    const mayBeGuid = word.length >= 8;
    return kept.filter(
      (asset) => searchTexts[asset].includes(word) || (mayBeGuid && build.guid[asset].startsWith(word)),
    );
  }, assets);
}

export function typesBySize(assets, sizes) {
  const bytes = new Map();
  for (const asset of assets)
    bytes.set(build.type[asset], (bytes.get(build.type[asset]) ?? 0) + sizes[asset]);
  return [...bytes].sort((a, b) => b[1] - a[1]).map(([type]) => type);
}

// The largest types have a colour each, and the rest are grey.
export const colouredTypes = typesBySize(allAssets, measures.stored).slice(0, HUES.length);

export function paint(target, type) {
  const hue = HUES[colouredTypes.indexOf(type)];
  target.style.setProperty("--hue", hue ?? 220);
  target.style.setProperty("--vivid", hue === undefined ? 0.15 : 1);
  return target;
}
