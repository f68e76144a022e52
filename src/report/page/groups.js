// The hierarchy of the treemap. A group is divided only when it is drawn.
import { addTo, build, packOf, sumOf, typeOf, typesBySize } from "./build.js";
import { formatCount } from "./dom.js";

const MAX_PARTS = 120;
const FIRST_LEVELS = { type: typeOf, pack: packOf };

export class Group {
  #parts;

  // `level` is a function that names each asset's part, or the length of the folder path that all share. A
  // group of one file has none.
  constructor(name, assets, sizes, level) {
    Object.assign(this, { name, assets, sizes, level, bytes: sumOf(assets, sizes) });
  }

  static top(name, assets, sizes, grouping) {
    return new Group(name, assets, sizes, FIRST_LEVELS[grouping] ?? 0);
  }

  get isFile() {
    return this.level === undefined;
  }

  get #byFolder() {
    return typeof this.level === "number";
  }

  get mainType() {
    return typesBySize(this.assets, this.sizes)[0];
  }

  // Largest first. The last stands for all the small ones if there are too many to draw.
  get parts() {
    if (this.#parts) return this.#parts;
    const parts = this.#divide().sort((a, b) => b.bytes - a.bytes);
    if (parts.length > MAX_PARTS) {
      const rest = parts.splice(MAX_PARTS - 1);
      const assets = rest
        .flatMap((part) => part.assets)
        .sort((a, b) => this.sizes[b] - this.sizes[a] || a - b);
      parts.push(new Group(`${formatCount(rest.length)} smaller`, assets, this.sizes, this.level));
      parts.sort((a, b) => b.bytes - a.bytes);
    }
    this.#parts = parts;
    return parts;
  }

  #divide() {
    const byFolder = this.#byFolder;
    const parts = [];
    const named = new Map();
    for (const asset of this.assets) {
      const path = build.path[asset];
      const slash = byFolder ? path.indexOf("/", this.level) : 0;
      if (slash < 0) parts.push(new Group(path.slice(this.level), [asset], this.sizes));
      else addTo(named, byFolder ? path.slice(this.level, slash + 1) : this.level(asset), asset);
    }
    for (const [name, assets] of named) {
      parts.push(new Group(name, assets, this.sizes, byFolder ? this.level + name.length : 0));
    }
    return parts;
  }

  // Past any folders that are all of their parent, such as the one folder that holds every texture.
  get contents() {
    let group = this;
    while (group.#byFolder && group.parts.length === 1 && !group.parts[0].isFile) group = group.parts[0];
    return group.parts;
  }
}
