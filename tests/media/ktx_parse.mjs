// Prints what ktx-parse finds in each file, as JSON. Usage: node ktx_parse.mjs PACKAGE_FOLDER FILE...
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const [folder, ...files] = process.argv.slice(2);
const ktx = await import(pathToFileURL(`${folder}/dist/index.mjs`));
const formats = Object.keys(ktx).filter((name) => name.startsWith('VK_FORMAT_'));

function describe(file) {
  const container = ktx.read(readFileSync(file));
  const { levels, keyValue, ...header } = container;
  return {
    ...header,
    format: formats.find((name) => ktx[name] === container.vkFormat),
    levels: levels.map((level) => ({
      bytes: Buffer.from(level.levelData).toString('hex'),
      length: level.uncompressedByteLength,
    })),
    keyValue,
  };
}

console.log(JSON.stringify(files.map(describe)));
