// Draws the speed table of docs/benchmarks.md as docs/benchmarks.svg.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [LEFT, TARGET, PER_DOUBLING, ROW] = [330, 500, 100, 24];
const docs = join(import.meta.dirname, "..", "docs");
const rows = readFileSync(join(docs, "benchmarks.md"), "utf8")
  .split("\n")
  .map((line) => line.split("|").map((cell) => cell.trim().replaceAll("`", "")))
  .filter((cells) => cells.length === 9 && Number(cells[6]) > 0)
  .map(([, path, , , ratio, , target]) => ({ path, share: Number(ratio) / Number(target) }));

const height = (rows.length + 2) * ROW;
const xOf = (share) => Math.max(LEFT + 4, Math.round(TARGET + PER_DOUBLING * Math.log2(share)));
const bars = rows.map(({ path, share }, at) => {
  const y = (at + 1.5) * ROW;
  return `<text x="${LEFT - 8}" y="${y + 12}" text-anchor="end">${path}</text>
<rect x="${LEFT}" y="${y}" width="${xOf(share) - LEFT}" height="16" fill="${share <= 1 ? "#2a7f62" : "#c8553d"}"/>`;
});
const ticks = [0.5, 1, 2, 4].map(
  (
    share,
  ) => `<line x1="${xOf(share)}" x2="${xOf(share)}" y1="${ROW + 4}" y2="${height - 8}" stroke="${share === 1 ? "#222" : "#ccc"}"/>
<text x="${xOf(share)}" y="${ROW - 4}" text-anchor="middle">${share === 1 ? "target" : `${share}×`}</text>`,
);
writeFileSync(
  join(docs, "benchmarks.svg"),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 ${height}" font-family="sans-serif" font-size="13" fill="#222">
<title>Each path's cost over its target; shorter is better</title>
<rect width="740" height="${height}" fill="#fff"/>
${[...bars, ...ticks].join("\n")}
</svg>
`,
);
