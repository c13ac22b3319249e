// Shows an audit's outputs beside their sources. Users' text is only ever set as text.
"use strict";
const data = JSON.parse(document.getElementById("outputs-data").textContent);
const form = document.getElementById("filters");
const field = (name) => form.elements[name];
const PAGE = 10;
const segmenter = Intl.Segmenter && new Intl.Segmenter(undefined, { granularity: "word" });
let matches = [];
let first = 0;
let sought = null;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// That of most of its letters, as in text/tokens.py. The ranges are Unicode's right-to-left ones.
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const isRightToLeft = (letter) => /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u.test(letter);
  return 2 * letters.filter(isRightToLeft).length >= Math.max(letters.length, 1) ? "rtl" : "ltr";
}

// Words and punctuation marks, each with the space after it.
function split(text) {
  const characters = Array.from(text);
  const kept = characters.slice(0, data.longest).join("");
  const pieces = segmenter
    ? Array.from(segmenter.segment(kept), (piece) => piece.segment)
    : kept.match(/[\p{L}\p{M}\p{N}]+|[^]/gu) ?? [];
  const words = [];
  for (const piece of pieces) {
    if (piece.trim() || !words.length) words.push(piece);
    else words[words.length - 1] += piece;
  }
  return { words, isCut: characters.length > data.longest };
}

// The places [in the source, in the output] of a longest common subsequence of their words.
function shared(source, output) {
  const [a, b] = [source, output].map((words) => words.map((word) => word.trim().normalize()));
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      longest[i][j] =
        a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const places = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) places.push([i++, j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return places;
}

function marked(tag, words) {
  const text = words.join("");
  const kept = text.trimEnd();
  return kept ? [element(tag, "", kept), text.slice(kept.length)] : [text];
}

// The source with what was deleted, and the output with what was added.
function sideBySide(source, output) {
  const sides = [source, output];
  const cells = sides.map(() => element("div", "said"));
  const tags = ["del", "ins"];
  const next = [0, 0];
  for (const places of shared(source.words, output.words)) {
    sides.forEach(({ words }, side) => {
      cells[side].append(...marked(tags[side], words.slice(next[side], places[side])));
      cells[side].append(words[places[side]]);
      next[side] = places[side] + 1;
    });
  }
  sides.forEach(({ words, isCut }, side) => {
    const rest = words.slice(next[side]);
    // The match for these words may lie in the part of the other text that was cut off.
    cells[side].append(...(sides[1 - side].isCut ? rest : marked(tags[side], rest)));
    if (isCut) cells[side].append(element("span", "aside", " […]"));
    cells[side].dir = direction(words.join(""));
    cells[side].normalize();
  });
  return cells;
}

// Wraps the characters from `start` up to `end`, which may lie in several of the cell's elements.
function markRange(cell, start, end, className = "") {
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (!walker.currentNode.parentNode.matches(".aside")) nodes.push(walker.currentNode);
  let before = 0;
  for (const node of nodes) {
    const characters = Array.from(node.data);
    const [from, to] = [start, end].map((place) => Math.min(Math.max(place - before, 0), characters.length));
    const [head, marked, tail] = [[0, from], [from, to], [to]].map((part) => characters.slice(...part).join(""));
    if (marked) node.replaceWith(head, element("mark", className, marked), tail);
    before += characters.length;
  }
}

// Whether the sources are searched, and whether the outputs are.
function searchedSides() {
  return [field("within").value !== "outputs", field("within").value !== "sources"];
}

// Whole words, unless their script does not part its words with spaces.
function pattern(search, alsoParts) {
  const unspaced = "[\\p{sc=Han}\\p{sc=Hira}\\p{sc=Kana}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}ー]";
  const letter = `(?!${unspaced})[\\p{L}\\p{M}\\p{N}]`;
  const forms = ["NFC", "NFD"].map((form) => search.normalize(form).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const isWhole = (edge) => !alsoParts && new RegExp(edge, "u").test(search);
  const [before, after] = [isWhole(`^${letter}`) ? `(?<!${letter})` : "", isWhole(`${letter}$`) ? `(?!${letter})` : ""];
  return new RegExp(`${before}(?:${forms.join("|").replace(/\s+/g, "\\s+")})${after}`, "giu");
}

function showOutput(source, [system, run, text, faults, scores, marks]) {
  const { name, runs } = data.systems[system];
  const label = element("div", "who", element("bdi", "", name), runs > 1 ? `, run ${run}` : "");
  const notes = element("div", "aside");
  const score = Number(field("score").value);
  if (data.scores.length) {
    notes.append(scores[score] === null ? "no score" : scores[score].toFixed(data.scores[score].places));
    notes.title = data.scores.map((each, n) => `${each.label}: ${scores[n] ?? "none"}`).join("\n");
  }
  const flagged = data.faults.filter((_, bit) => faults & (1 << bit));
  if (flagged.length) notes.append(" ", element("span", "fault", flagged.join(", ")));
  const cells = sideBySide(source, split(text));
  for (const [isInOutput, start, end] of marks) markRange(cells[Number(isInOutput)], start, end);
  [source.words.join(""), text].forEach((said, side) => {
    if (!sought || !searchedSides()[side]) return;
    for (const { index, 0: words } of said.matchAll(sought)) {
      const start = Array.from(said.slice(0, index)).length;
      markRange(cells[side], start, start + Array.from(words).length, "found");
    }
  });
  return element("div", "output", label, ...cells, notes);
}

function showSource({ line, text, style, outputs }) {
  const source = split(text);
  const title = element("h3", "", `Line ${line}`, style === null ? "" : `, into ${style}`);
  const headings = ["system", "source", "output", data.scores[field("score").value]?.label ?? ""];
  const header = element("div", "header aside", ...headings.map((each) => element("div", "", each)));
  return element("article", "", title, header, ...outputs.map((each) => showOutput(source, each)));
}

function showPage() {
  const last = Math.min(first + PAGE, matches.length);
  const outputs = matches.reduce((sum, match) => sum + match.outputs.length, 0);
  const [all, many] = [matches.length, outputs].map((count) => count.toLocaleString("en"));
  document.getElementById("matches").replaceChildren(...matches.slice(first, last).map(showSource));
  document.getElementById("count").textContent = matches.length
    ? `Texts ${first + 1} to ${last} of ${all}, with ${many} matching output${outputs > 1 ? "s" : ""} in all.`
    : "No output on this page matches.";
  field("previous").disabled = first === 0;
  field("next").disabled = last === matches.length;
}

function filter() {
  const systems = boxes.map((box) => box.checked);
  const [fault, score, order] = ["fault", "score", "order"].map((name) => field(name).value);
  const [least, most] = ["least", "most"].map((name) => field(name).valueAsNumber);
  const search = field("search").value.trim();
  sought = search ? pattern(search, field("parts").checked) : null;
  const sides = searchedSides();
  const hasFault = (faults) =>
    ({ all: true, any: faults > 0, none: faults === 0 })[fault] ?? (faults & (1 << fault)) > 0;
  const needsScore = !isNaN(least) || !isNaN(most) || order !== "line";
  const isInRange = (value) => !needsScore || (value != null && !(value < least || value > most));
  const hasWords = (...texts) => !sought || texts.some((text, side) => sides[side] && text.search(sought) >= 0);
  matches = data.sources
    .map(([line, text, style, all]) => {
      const outputs = all.filter(
        ([system, , output, faults, scores]) =>
          systems[system] && hasFault(faults) && isInRange(scores[score]) && hasWords(text, output),
      );
      return { line, text, style, outputs };
    })
    .filter((match) => match.outputs.length);
  if (order !== "line") {
    const sign = order === "lowest" ? 1 : -1;
    const byScore = (one, other) => sign * (one[4][score] - other[4][score]);
    matches.forEach((match) => match.outputs.sort(byScore));
    matches.sort((one, other) => byScore(one.outputs[0], other.outputs[0]));
  }
  first = 0;
  showPage();
}

const boxes = data.systems.map(({ name, is_floor, is_shown }) => {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: is_shown });
  field("systems").append(element("label", is_floor ? "aside" : "", box, element("bdi", "", name)));
  return box;
});
data.faults.forEach((name, bit) => field("fault").add(new Option(name, bit)));
data.scores.forEach(({ label }, place) => field("score").add(new Option(label, place)));
document.getElementById("outputs-note").textContent = data.note;
for (const [name, step] of [["previous", -PAGE], ["next", PAGE]]) {
  field(name).addEventListener("click", () => {
    first += step;
    showPage();
    const list = document.getElementById("matches");
    if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
  });
}
field("toggle").addEventListener("click", () => {
  const isAnyOn = boxes.some((box) => box.checked);
  boxes.forEach((box) => (box.checked = !isAnyOn));
  filter();
});
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
filter();
