// The data reaches the page as text nodes only: the content security policy forbids markup from strings.

const KEYED_CLASSES = 10;
const CLASSES_LISTED = 10;
const POLL_MS = { learning: 250, resting: 3000 };
const ENOUGH = {
  few_left: "More checking is hardly worth it: the audit is nearly sure even of the most doubtful rows left.",
  foreseen: "More checking is hardly worth it: the audit foresaw nearly all of your latest answers, so more answers would teach it little.",
};

const byId = (id) => document.getElementById(id);
const number = (value) => Math.round(value).toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

function setText(id, text) {
  // Writing the same text again would make a screen reader repeat it.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("alphaloss review has stopped; start it again and open the new address");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

let setup;
let status;
/** The row on screen. It changes only when the user acts. */
let shown = null;
/** The steps that undo would take back, oldest first. */
const steps = [];
/** Whether a step is on its way to the disk, and how many have been started. */
let busy = false;
let started = 0;
let widest = null;
let highlighted = 0;
let poll;

// The row

function show(row) {
  shown = row;
  byId("row").hidden = !row;
  byId("idle").hidden = Boolean(row);
  byId("right").disabled = byId("skip").disabled = !row;
  byId("undo").disabled = steps.length === 0;
  if (!row) {
    setText("idle", status.learning ? "Choosing the next rows…" : "No row is left to check. Press F to finish.");
    return;
  }
  const { doubt, content } = row;
  setText("row-name", `Row ${row.row}`);
  setText("reason", row.random ? "drawn at random" : doubt ? "chosen as doubtful" : "");
  setText("label", setup.classes[row.label]);
  setText("opinion", opinion(row));
  byId("content").replaceChildren(...(content.picture ? [picture(content.picture)] : fields(content.fields)));
  byId("content").scrollTop = 0;
  byId("content").focus({ preventScroll: true });
  byId("search").value = "";
  listClasses();
}

function opinion({ answer, doubt, random, content }) {
  if (answer !== null) return `Your answer was “${setup.classes[answer]}”. Choose a class to change it.`;
  if (random) return "The model's opinion is hidden, so that your answer can measure the mistakes fairly.";
  if (!doubt) return "";
  const chance = Math.min(99, Math.max(1, Math.round(100 * doubt.p_wrong)));
  const why = content.fields.some((field) => field.drove_doubt) ? " What speaks against it is highlighted." : "";
  return `The model gives this label a ${chance}% chance of being wrong; the likeliest other class is “${setup.classes[doubt.suggested]}”.${why}`;
}

function fields(all) {
  const texts = all.filter((field) => field.is_text);
  const cells = all.filter((field) => !field.is_text);
  // In a wide table the values that matter would lie out of sight.
  if (cells.length > 16) cells.sort((a, b) => b.drove_doubt - a.drove_doubt);
  const cell = ({ name, value, drove_doubt }) => {
    const described = value ? element("dd", [value]) : element("dd", ["empty"], { className: "empty" });
    return element("div", [element("dt", [name]), described], { className: drove_doubt ? "drove-doubt" : "" });
  };
  return [
    ...texts.flatMap(({ name, value, terms }) => [element("h3", [name]), element("p", marked(value, terms))]),
    element("dl", cells.map(cell)),
  ];
}

function marked(text, terms) {
  if (terms.length === 0) return [text];
  const letter = "[\\p{L}\\p{N}]";
  const pattern = (term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "[^\\p{L}\\p{N}]+");
  const longestFirst = terms.toSorted((a, b) => b.length - a.length).map(pattern);
  const pieces = text.split(new RegExp(`(?<!${letter})(${longestFirst.join("|")})(?!${letter})`, "iu"));
  return pieces.map((piece, at) => (at % 2 ? element("mark", [piece]) : piece));
}

function picture({ width, height, pixels }) {
  const canvas = element("canvas", [], { width, height, role: "img", ariaLabel: "The row's picture" });
  const darkest = pixels.reduce((a, b) => Math.min(a, b), 0);
  const range = pixels.reduce((a, b) => Math.max(a, b), 0) - darkest || 1;
  const image = new ImageData(width, height);
  pixels.forEach((pixel, at) => {
    image.data.fill((255 * (pixel - darkest)) / range, 4 * at, 4 * at + 3);
    image.data[4 * at + 3] = 255;
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// The classes

/** The classes on offer, each with its key. Classes that are digits are their own keys. */
function choices() {
  const ids = [...setup.classes.keys()];
  const digit = (place) => String((place + 1) % 10);
  if (ids.length <= KEYED_CLASSES) {
    const areDigits = setup.classes.every((name) => /^\d$/.test(name));
    return ids.map((id) => ({ id, key: areDigits ? setup.classes[id] : digit(id) }));
  }
  const query = byId("search").value.trim().toLowerCase();
  if (!query) {
    const likely = [shown.label, shown.doubt?.suggested, shown.answer].filter(Number.isInteger);
    return [...new Set(likely)].map((id, place) => ({ id, key: digit(place) }));
  }
  const name = (id) => setup.classes[id].toLowerCase();
  const matches = ids.filter((id) => query.split(/\s+/).every((word) => name(id).includes(word)));
  const closeness = (id) => (name(id) === query) + name(id).startsWith(query);
  return matches.sort((a, b) => closeness(b) - closeness(a)).slice(0, CLASSES_LISTED).map((id) => ({ id }));
}

function listClasses(highlight = 0) {
  const offered = choices();
  highlighted = (highlight + offered.length) % (offered.length || 1);
  const buttons = offered.map(({ id, key }, place) => {
    const name = element("span", [setup.classes[id]]);
    return element("button", key ? [element("kbd", [key]), " ", name] : [name], {
      id: `class-${id}`,
      className: !key && place === highlighted ? "highlighted" : "",
      onclick: () => answer(id),
    });
  });
  byId("classes").replaceChildren(...(buttons.length ? buttons : ["No class has such a name."]));
  byId("search").setAttribute("aria-activedescendant", buttons[highlighted]?.id ?? "");
}

function searchKey(event) {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const choice = choices()[highlighted];
  if (move) listClasses(highlighted + move);
  else if (event.key === "Enter" && !event.isComposing && event.target.value.trim() && choice) answer(choice.id);
  else if (event.key === "Escape") show(shown);
  else return;
  event.preventDefault();
}

// The progress

function report(latest) {
  status = latest;
  const { wrong } = status;
  setText("checked", number(status.checked));
  setText("found-wrong", number(status.found_wrong));
  setText("wrong", wrong ? `about ${number(wrong.value)}` : "not known yet");
  setText("interval", wrong
    ? `${number(wrong.low)} to ${number(wrong.high)} of ${number(setup.rows)} (95% interval)`
    : `needs ${number(status.random_needed)} more of the rows drawn at random`);
  byId("gauge").hidden = !wrong;
  if (wrong) drawInterval(wrong);
  byId("enough").hidden = !status.enough;
  setText("enough", ENOUGH[status.enough] ?? "");
  byId("confusions").hidden = status.confusions.length === 0;
  byId("confusions").tBodies[0].replaceChildren(...status.confusions.map(({ label, truth, rows }) => {
    const cells = [setup.classes[label], setup.classes[truth], number(rows)];
    return element("tr", cells.map((text) => element("td", [text])));
  }));
  setText("outcome", `You have checked ${count(status.checked, "row")} and found ${count(status.found_wrong, "mistake")}. `
    + `The audit would mend ${number(status.inferred)} more. Your answers are in ${setup.answers_file}.`);
  clearTimeout(poll);
  poll = setTimeout(refresh, status.learning ? POLL_MS.learning : POLL_MS.resting);
}

/** The interval, in front of all that it has ever covered. */
function drawInterval(wrong) {
  widest = { low: Math.min(wrong.low, widest?.low ?? Infinity), high: Math.max(wrong.high, widest?.high ?? 1) };
  const end = Math.min(setup.rows, 1.25 * widest.high);
  for (const [id, { low, high }] of [["widest", widest], ["current", wrong]]) {
    Object.assign(byId(id).style, { left: `${(100 * low) / end}%`, width: `${(100 * (high - low)) / end}%` });
  }
}

async function refresh() {
  const before = started;
  const latest = await ask("status").catch(() => status);
  // A reply that a step has overtaken would turn the figures back.
  report(busy || started !== before ? status : latest);
  if (!shown && !busy) show(status.next);
}

function fail(message) {
  byId("failure").hidden = !message;
  setText("failure", message);
}

// The steps

/** Sends one change, and moves on only once it is saved. */
async function change(path, body, done) {
  if (busy) return;
  busy = true;
  started += 1;
  try {
    report(await ask(path, body));
    fail("");
    done();
  } catch (error) {
    fail(`Not saved: ${error.message}.`);
    setText("saved", "");
    if (error.status === 409) await revisit(body.row);
  } finally {
    busy = false;
  }
}

function answer(id) {
  const row = shown;
  if (!row) return;
  change("answers", { row: row.row, class: id, seen: row.answer }, () => {
    steps.push({ row, path: "answers", body: { row: row.row, class: row.answer, seen: id } });
    setText("saved", `Saved: row ${row.row} is “${setup.classes[id]}”`);
    show(status.next);
  });
}

function skip() {
  const row = shown;
  if (!row) return;
  change("skips", { row: row.row, skipped: true }, () => {
    steps.push({ row, path: "skips", body: { row: row.row, skipped: false } });
    setText("saved", `Skipped row ${row.row}`);
    show(status.next);
  });
}

function undo() {
  const step = steps.at(-1);
  if (!step) return;
  change(step.path, step.body, () => {
    steps.pop();
    setText("saved", `Undone: row ${step.row.row}`);
    show(step.row);
  });
}

async function revisit(row) {
  await ask(`rows/${row}`).then(show, (error) => fail(`${error.message}.`));
}

// The dialogs

async function openAnswers() {
  const answers = await ask("answers").catch((error) => fail(`${error.message}.`));
  if (!answers) return;
  const item = ({ row, label, answer: truth, excerpt }) => {
    const name = (id) => element("strong", [setup.classes[id]]);
    const verdict = truth === label ? [name(label), " is right"] : ["labelled ", name(label), ", really ", name(truth)];
    const onclick = () => {
      byId("answers").close();
      revisit(row);
    };
    return element("li", [element("button", [`Row ${row}: `, ...verdict, element("small", [excerpt])], { onclick })]);
  };
  const list = element("ol", answers.map(item));
  byId("answers").querySelector("ol").replaceWith(list);
  setText("answers-hint", answers.length ? "The newest comes first. Choose one to change it." : "There are none yet.");
  byId("answers").showModal();
  list.querySelector("button")?.focus();
}

function answersKey(event) {
  const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!sibling) return;
  event.preventDefault();
  event.target.closest("li")?.[sibling]?.firstChild.focus();
}

// The keys

const ACTIONS = {
  r: ["right", () => answer(shown?.label)],
  s: ["skip", skip],
  u: ["undo", undo],
  l: ["open-answers", openAnswers],
  f: ["open-finish", () => byId("finish").showModal()],
};

function pageKey(event) {
  const isOurs = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.defaultPrevented);
  if (!isOurs || event.target === byId("search") || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  const choice = shown && choices().find((choice) => choice.key === key);
  if (choice) answer(choice.id);
  else if (Object.hasOwn(ACTIONS, key)) ACTIONS[key][1]();
  else if (key === "/") byId("search").focus();
  else return;
  event.preventDefault();
}

try {
  setup = await ask("setup");
  document.title = `Review of ${setup.file.split(/[\\/]/).at(-1)}`;
  setText("title", document.title);
  setText("command", setup.train_command);
  byId("search").hidden = setup.classes.length <= KEYED_CLASSES;
  byId("search").oninput = () => listClasses();
  byId("search").onkeydown = searchKey;
  byId("answers").onkeydown = answersKey;
  for (const [id, action] of Object.values(ACTIONS)) byId(id).onclick = action;
  for (const button of document.querySelectorAll(".close")) button.onclick = () => button.closest("dialog").close();
  report(await ask("status"));
  show(status.next);
  document.addEventListener("keydown", pageKey);
} catch (error) {
  fail(`${error.message}.`);
}
