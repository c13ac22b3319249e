"use strict";
const element = (id) => document.getElementById(id);
const { name, rater, columns, aspects, items } = JSON.parse(element("packet").textContent);
const ratings = items.map(() => ({}));
let position = 0;
let isAtRisk = false; // some rating is neither in the browser's storage nor in a saved file

// Each rating has its own key, so that two open tabs cannot undo each other's work.
const storageKey = (index, aspect) => `stylegauge:${name}:${items[index].item}:${aspect}`;
const isRated = (given) => aspects.every((aspect) => given[aspect]);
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
    for (const aspect of aspects) given[aspect] = storage.getItem(storageKey(index, aspect)) ?? given[aspect];
  }));
}

function answer(aspect, value) {
  ratings[position][aspect] = value;
  if (!withStorage((storage) => storage.setItem(storageKey(position, aspect), value))) isAtRisk = true;
  showRatings();
}

function showRatings() {
  const rated = ratings.filter(isRated).length;
  for (const input of document.querySelectorAll("input")) input.checked = ratings[position][input.name] === input.value;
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
  showRatings();
  element(focused).focus({ preventScroll: true });
  scrollTo(0, 0);
}

const firstUnanswered = () => aspects.find((aspect) => !ratings[position][aspect]);

function showItem(index) {
  if (index >= items.length) return showSection("end", firstUnrated() < 0 ? "finish" : "skipped");
  position = Math.max(index, 0);
  for (const id of ["target_style", "source", "output"]) element(id).textContent = items[position][id];
  element("position").textContent = `Item ${position + 1}`;
  element("back").disabled = position === 0;
  showSection("item", firstUnanswered() ?? aspects[0]);
}

function onKey(event) {
  if (element("item").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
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
  } else if (event.key === "Enter" && !document.activeElement.matches("button")) {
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
  `"${text.replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@])/g, "$1'").replaceAll('"', '""')}"`;

function save() {
  const header = [...columns, ...aspects];
  const rows = items.map((item, index) => ({ ...item, rater, ...ratings[index] }));
  const lines = [header.join(), ...rows.map((row) => header.map((column) => csvCell(row[column])).join())];
  const link = document.createElement("a");
  // The byte order mark tells Excel that this is UTF-8.
  link.href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  link.download = `${rater}.csv`;
  link.click();
  isAtRisk = false;
}

const actions = {
  help: () => showSection("instructions", "start"),
  start: () => showItem(position),
  back: () => showItem(position - 1),
  next: () => showItem(position + 1),
  last: () => showItem(position),
  skipped: () => showItem(firstUnrated()),
  save,
  finish: save,
};
for (const [id, action] of Object.entries(actions)) element(id).addEventListener("click", action);
addEventListener("change", (event) => answer(event.target.name, event.target.value));
addEventListener("keydown", onKey);
addEventListener("storage", () => { restore(); showRatings(); });
addEventListener("beforeunload", (event) => { if (isAtRisk) event.preventDefault(); });

restore();
if (ratings.some((given) => aspects.some((aspect) => given[aspect]))) {
  position = items.length - 1;
  showItem(firstUnrated() < 0 ? items.length : firstUnrated());
} else actions.help();
