"use strict";
const element = (id) => document.getElementById(id);
const { study, rater, columns, aspects, items } = JSON.parse(element("packet").textContent);
const ratings = items.map(() => ({}));
const DOUBLE_TAP = 350; // milliseconds
let position = 0;
let isAtRisk = false; // some rating is neither in the browser's storage nor in a saved file

// Each rating has its own key, so that two open tabs cannot undo each other's work.
const storageKey = (index, aspect) => `stylegauge:${study}:${rater}:${items[index].item}:${aspect}`;
const placeKey = `stylegauge:${study}:${rater}:place`;
const isRated = (given) => aspects.every((aspect) => given[aspect]);
const isBegun = () => ratings.some((given) => aspects.some((aspect) => given[aspect]));
const firstUnrated = () => ratings.findIndex((given) => !isRated(given));

function withStorage(use) {
  try {
    use(localStorage);
    return true;
  } catch {
    element("no-storage").hidden = false;
    return false;
  }
}

function restore() {
  withStorage((storage) => ratings.forEach((given, index) => {
    for (const aspect of aspects) {
      given[aspect] = storage.getItem(storageKey(index, aspect)) ?? (isAtRisk ? given[aspect] : undefined);
    }
  }));
}

// Without a value, it clears the rating.
function record(index, aspect, value) {
  ratings[index][aspect] = value;
  const key = storageKey(index, aspect);
  if (!withStorage((storage) => (value ? storage.setItem(key, value) : storage.removeItem(key)))) isAtRisk = true;
}

function answer(aspect, value) {
  record(position, aspect, value);
  showRatings();
}

function clear(aspect) {
  answer(aspect, undefined);
  element(aspect).focus();
}

function showRatings() {
  const rated = ratings.filter(isRated).length;
  for (const input of document.querySelectorAll("[type=radio]")) input.checked = ratings[position][input.name] === input.value;
  for (const button of document.querySelectorAll(".clear")) button.disabled = !ratings[position][button.value];
  jumps.forEach((button, index) => {
    const label = `${index + 1}${isRated(ratings[index]) ? " ✓" : ""}`;
    if (button.textContent !== label) button.textContent = label;
  });
  element("reset").disabled = !isBegun();
  element("count").textContent = `${rated} of ${items.length} rated`;
  element("progress").value = rated;
  element("next").textContent = isRated(ratings[position]) ? "Next" : "Skip";
  element("next").classList.toggle("main", isRated(ratings[position]));
  element("skipped").hidden = rated === items.length;
  element("outcome").textContent = rated === items.length
    ? "You have rated every item. Thank you."
    : `You have rated ${rated} of ${items.length} items.`;
}

function showSection(id, focused) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  element("notice").hidden = true;
  element("all").open = false;
  showRatings();
  element(focused).focus({ preventScroll: true });
  scrollTo(0, 0);
}

// The focus is not on the button, where Space would press it rather than scroll.
const showInstructions = () => showSection("instructions", "instructions");

function notify(text) {
  Object.assign(element("notice"), { textContent: text, hidden: false });
  scrollTo(0, 0);
}

const firstUnanswered = () => aspects.find((aspect) => !ratings[position][aspect]);

function showItem(index) {
  withStorage((storage) => storage.setItem(placeKey, Math.max(index, 0)));
  if (index >= items.length) return showSection("end", firstUnrated() < 0 ? "finish" : "skipped");
  position = Math.max(index, 0);
  for (const id of ["target_style", "source", "output"]) element(id).textContent = items[position][id];
  for (const id of ["source", "output"]) element(id).dir = items[position].directions[id];
  element("position").textContent = `Item ${position + 1}`;
  element("back").disabled = position === 0;
  showSection("item", firstUnanswered() ?? aspects[0]);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // A key that is held down takes one step, and presses no button that it lands on.
  if (event.repeat && ["Enter", "ArrowLeft", "ArrowRight"].includes(event.key)) return event.preventDefault();
  const goesOn = event.key === "Enter" && !document.activeElement.matches("button, summary");
  if (goesOn && !element("instructions").hidden) {
    event.preventDefault();
    return showItem(position);
  }
  if (element("item").hidden) return;
  const question = aspects.indexOf(document.activeElement.closest("fieldset")?.id);
  const focusOn = (index) => element(aspects[index] ?? "next").focus();
  // By the key's place too, since some layouts have other signs or digits there.
  const digit = /^[1-5]$/.exec(event.key)?.[0] ?? /^Digit([1-5])$/.exec(event.code)?.[1];
  if (digit) {
    const aspect = aspects[question] ?? firstUnanswered();
    if (aspect && !event.repeat) {
      answer(aspect, digit);
      focusOn(aspects.indexOf(aspect) + 1);
    }
  } else if (event.key === "Delete" || event.key === "Backspace") {
    if (question >= 0) clear(aspects[question]);
  } else if (goesOn) {
    if (firstUnanswered()) element(firstUnanswered()).focus();
    else showItem(position + 1);
  } else if (event.key === "ArrowRight") showItem(position + 1);
  else if (event.key === "ArrowLeft") showItem(position - 1);
  else if (event.key === "ArrowDown") focusOn(question < 0 ? 0 : question + 1);
  else if (event.key === "ArrowUp") focusOn(question < 0 ? aspects.length - 1 : Math.max(question - 1, 0));
  else return;
  event.preventDefault();
}

// An apostrophe keeps a spreadsheet from running a formula, wherever its locale splits the line.
const csvCell = (text = "") =>
  `"${text.replace(/(^|[;\t\r\n])(?=(?:[^\S\t\r\n]|")*[=+\-@])/g, "$1'").replaceAll('"', '""')}"`;

function save() {
  const header = [...columns, ...aspects];
  const rows = items.map((item, index) => ({ ...item, rater, ...ratings[index] }));
  const lines = [header.join(), ...rows.map((row) => header.map((column) => csvCell(row[column])).join())];
  const link = document.createElement("a");
  // The byte order mark tells Excel that this is UTF-8.
  link.href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  link.download = `${rater}-study-${study}.csv`;
  link.click();
  isAtRisk = false;
}

// A spreadsheet may have saved the file again, with another separator and fewer quotes.
function csvRows(text) {
  const separator = /[,;\t]/.exec(text)?.[0] ?? ",";
  const cell = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "gy");
  const lines = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cell)) {
    lines.at(-1).push((quoted ?? plain).trim());
    if (end !== separator) lines.push([]);
  }
  const [header = [], ...rows] = lines.filter((line) => line.some(Boolean));
  return rows.map((row) => Object.fromEntries(header.map((column, place) => [column.toLowerCase(), row[place]])));
}

// Why these rows cannot be loaded, if they cannot. Two studies can have the same items.
function objection(fileName, rows, places) {
  const named = /-study-([0-9a-f]{8})/.exec(fileName)?.[1] ?? study;
  if (named !== study) return `it belongs to study ${named}, and this is study ${study}`;
  if (!rows.length || !["item", "rater", ...aspects].every((column) => column in rows[0])) return "it is not a file that Save CSV wrote";
  for (const row of rows) {
    if (row.rater !== rater) return `it belongs to ${row.rater}, and this page to ${rater}`;
    if (!places.has(row.item)) return `its item ${row.item} is not on this page`;
    const wrong = aspects.find((aspect) => !/^[1-5]?$/.test(row[aspect] ?? ""));
    if (wrong) return `its item ${row.item} has ${row[wrong]} for ${wrong}, which is no rating from 1 to 5`;
  }
}

async function load(file) {
  const rows = csvRows(await file.text());
  const places = new Map(items.map(({ item }, index) => [item, index]));
  const why = objection(file.name, rows, places);
  if (why) return notify(`${file.name} was not loaded, because ${why}.`);
  const answers = rows.flatMap((row) => aspects.filter((aspect) => row[aspect]).map((aspect) => [places.get(row.item), aspect, row[aspect]]));
  const differing = answers.filter(([index, aspect, value]) => (ratings[index][aspect] ?? value) !== value).length;
  if (differing && !confirm(`The file differs from this page in ${differing} of your answers. Take those of the file?`)) return;
  for (const each of answers) record(...each);
  resume(ratings.findLastIndex(isRated) + 1);
  notify(`Answers loaded from ${file.name}: ${answers.length}.`);
}

function reset() {
  if (!confirm("Delete all your ratings from this page? Files that you have saved stay.")) return;
  items.forEach((_, index) => aspects.forEach((aspect) => record(index, aspect, undefined)));
  withStorage((storage) => storage.removeItem(placeKey));
  [position, isAtRisk] = [0, false];
  showInstructions();
}

function resume(place) {
  position = items.length - 1; // where Back leads from the end
  showItem(place);
}

function onClick(button, action) {
  button.addEventListener("click", (event) => {
    action();
    if (!event.detail) return; // it came from the keyboard
    // The second tap of two would land on an item that the rater has not seen.
    element("shield").hidden = false;
    setTimeout(() => (element("shield").hidden = true), DOUBLE_TAP);
  });
}

const actions = {
  help: showInstructions,
  start: () => showItem(position),
  back: () => showItem(position - 1),
  next: () => showItem(position + 1),
  last: () => showItem(position),
  skipped: () => showItem(firstUnrated()),
  load: () => element("file").click(),
  reset,
  save,
  finish: save,
};
const jumps = items.map(() => element("jumps").appendChild(document.createElement("button")));
jumps.forEach((button, index) => onClick(button, () => showItem(index)));
for (const [id, action] of Object.entries(actions)) onClick(element(id), action);
for (const button of document.querySelectorAll(".clear")) onClick(button, () => clear(button.value));
element("shield").addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
element("item").addEventListener("change", (event) => answer(event.target.name, event.target.value));
element("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await load(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
});
addEventListener("keydown", onKey);
addEventListener("storage", () => { restore(); showRatings(); });
addEventListener("beforeunload", (event) => { if (isAtRisk) event.preventDefault(); });

restore();
let place = 0;
withStorage((storage) => (place = Number(storage.getItem(placeKey)) || 0));
if (place || isBegun()) resume(place);
else showInstructions();
