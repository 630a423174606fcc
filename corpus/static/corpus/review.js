// The review page. Text only ever reaches the page as text nodes.
import { Queue } from "./queue.js";
import { Waveform } from "./waveform.js";

const NUDGE = 0.05, TAIL = 1.5;
const $ = (id) => document.getElementById(id);
const page = $("review"), editor = $("editor");
const queue = new Queue({ root: page.dataset.api, csrf: page.dataset.csrf }, new URLSearchParams(location.search));
const wave = new Waveform($("wave"), (name, time) => inTurn(() => moveBound(name, time)));
const undoable = [];
let index = 0, segment = null, mode = "", work = Promise.resolve(), pending = 0;

// Keys are obeyed in the order pressed. After a failure, those that were already waiting are not.
let failures = 0;
function inTurn(task) {
  const before = failures;
  page.dataset.busy = ++pending;
  work = work
    .then(() => before === failures && task())
    .catch(async (error) => {
      failures++;
      if (error.status === 409 && segment) await show({ silent: true }).catch(() => {});
      say(error.message, "error");
    })
    .finally(() => (page.dataset.busy = --pending));
}

function say(words, kind = "") {
  $("message").textContent = words;
  $("message").className = kind;
}

function marked(target, pieces) {
  const node = ([text, differs]) => Object.assign(document.createElement(differs ? "mark" : "span"), { textContent: text });
  target.replaceChildren(...pieces.map(node));
}

async function show({ silent = false } = {}) {
  const id = await queue.idAt(index);
  $("card").hidden = !id;
  page.dataset.segment = id ?? "";
  if (queue.sample) showEstimate();
  if (!id) {
    segment = null;
    wave.stop();
    return say("There is nothing more to review here.");
  }
  const [loaded, sound] = await queue.load(id);
  queue.loads.delete(id);
  queue.loadAfter(index).catch(() => {});
  segment = loaded;
  const score = segment.cer === null ? "" : ` · CER ${Math.round(100 * segment.cer)}%`;
  const judged = segment.verdict || (segment.kept ? "kept" : `dropped (${segment.reason.replaceAll("_", " ")})`);
  $("speaker").textContent = segment.speaker ?? "Unknown speaker";
  $("about").textContent = `${segment.place}, ${segment.start.toFixed(2)} to ${segment.end.toFixed(2)} s${score}`;
  $("status").textContent = segment.is_superseded ? "superseded" : judged + (segment.is_edited ? ", edited" : "");
  $("history").href = `${page.dataset.segments}${id}/history/`;
  marked($("text"), segment.marked_text);
  marked($("heard"), segment.marked_heard);
  $("following").textContent = segment.following?.text ?? "";
  wave.load(sound instanceof Error ? null : sound, segment);
  if (sound instanceof Error) say(sound.message, "error");
  if (!silent) wave.play();
}

async function showEstimate() {
  const { estimate, segments, population } = await queue.call(`samples/${Number(queue.sample)}/`);
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const rate = estimate.reviewed
    ? ` Wrong: ${estimate.wrong}, so about ${percent(estimate.rate)} (95% interval ${percent(estimate.low)} to ${percent(estimate.high)}).`
    : "";
  $("estimate").textContent = `${estimate.reviewed} of ${segments.length} reviewed, drawn from ${population.toLocaleString("en")}.${rate}`;
}

async function change(path, method, body) {
  const before = { index, ids: [...queue.ids], fetched: queue.fetched.length };
  const answer = await queue.call(`segments/${segment.id}/${path}`, method, { version: segment.version, ...body });
  if (answer.change) undoable.push({ change: answer.change, ...before });
  say("");
  return answer;
}

async function go(step) {
  index = Math.min(Math.max(index + step, 0), queue.ids.length);
  await show();
}

async function judge(verdict) {
  await change("", "PATCH", { verdict });
  await go(1);
}

async function moveBound(name, time) {
  try {
    await change("", "PATCH", { [name]: time });
  } finally {
    await show({ silent: true });
  }
  wave.play(name === "start" ? segment.start : Math.max(segment.end - TAIL, segment.start));
}

async function replace(path, body, gone) {
  const made = (await change(path, "POST", body)).segments.map(({ id }) => id);
  const stay = (ids) => ids.filter((id) => id !== gone);
  const earlier = stay(queue.ids.slice(0, index));
  queue.ids = [...earlier, ...made, ...stay(queue.ids.slice(index + 1))];
  index = earlier.length;
  await show();
}

async function undo() {
  if (!undoable.length) return say("There is nothing to undo. Earlier changes are under Changes.");
  const last = undoable.pop();
  await queue.call(`changes/${last.change}/revert/`, "POST");
  index = last.index;
  queue.ids = [...last.ids, ...queue.fetched.slice(last.fetched)];
  queue.loads.clear();
  await show();
  say("Undone.");
}

function enter(next, hint = "") {
  mode = next;
  const isTyping = next === "edit" || next === "split";
  [editor.hidden, $("text").hidden, $("chooser").hidden] = [!isTyping, isTyping, next !== "speaker"];
  if (isTyping) Object.assign(editor, { value: segment.text }).focus();
  else if (next === "speaker") Object.assign($("sought"), { value: "" }).focus();
  else document.activeElement.blur();
  say(hint);
}

async function finishTyping() {
  if (mode === "edit") {
    // After a conflict the editor stays open on what was typed, with the other person's text above it.
    await change("", "PATCH", { text: editor.value.trim() }).catch((error) => {
      $("text").hidden = false;
      throw error;
    });
    enter("");
    return show({ silent: true });
  }
  const at = wave.mark > segment.start && wave.mark < segment.end ? wave.mark : null;
  await replace("split/", { character: [...segment.text.slice(0, editor.selectionStart)].length, at });
  enter("");
}

async function findSpeakers() {
  const search = $("sought").value;
  const { results } = await queue.call(`speakers/?${new URLSearchParams({ corpus: segment.corpus, search, page_size: 8 })}`);
  const item = ({ id, name }, place) => {
    const row = Object.assign(document.createElement("li"), { textContent: name, className: place ? "" : "chosen" });
    row.dataset.id = id ?? "";
    return row;
  };
  $("found").replaceChildren(...[...results, ...(search ? [] : [{ name: "Unknown speaker" }])].map(item));
}

async function chooseSpeaker(row = $("found").querySelector(".chosen")) {
  if (!row) return;
  await change("", "PATCH", { speaker_id: Number(row.dataset.id) || null });
  enter("");
  await show({ silent: true });
}

function stepThroughSpeakers(way) {
  const now = $("found").querySelector(".chosen"), then = now?.[`${way}ElementSibling`];
  if (then) [now.className, then.className] = ["", "chosen"];
}

function merge() {
  if (!segment.following) return say("It is the last segment of its recording.", "error");
  const { id, version } = segment.following;
  return replace("merge/", { other: id, other_version: version }, id);
}

const nudge = (name, seconds) => moveBound(name, wave.setBound(name, segment[name] + seconds));
const ANY_TIME = { n: () => (say(""), go(1)), p: () => (say(""), go(-1)), u: undo };
const ON_A_SEGMENT = {
  " ": () => wave.toggle(),
  a: () => judge("accepted"),
  r: () => judge("rejected"),
  m: merge,
  arrowleft: (shift) => nudge(shift ? "end" : "start", -NUDGE),
  arrowright: (shift) => nudge(shift ? "end" : "start", NUDGE),
  e: () => enter("edit", "Enter saves, and Esc leaves it as it was."),
  s: () => enter("split", "Put the caret between two words and press Enter. To choose the time too, click the waveform."),
  k: () => (enter("speaker", "Type a name, choose with ↑ and ↓, and press Enter."), findSpeakers()),
};

// A key that opens a text box must have done so before the next letter is typed, or that letter would be a command.
let opening = false;
function press(key, shift) {
  const task = ANY_TIME[key] ?? (ON_A_SEGMENT[key] && (() => segment && ON_A_SEGMENT[key](shift)));
  if (task && "esk".includes(key)) {
    if (!pending) return Promise.resolve(task()).catch((error) => say(error.message, "error"));
    opening = true;
    inTurn(task);
    work.then(() => (opening = false));
  } else if (task) inTurn(task);
  return task;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // On a keyboard of another script, the key in the same place does the same.
  const key = /^[^\x00-\x7f]$/.test(event.key) ? event.code.replace("Key", "").toLowerCase() : event.key.toLowerCase();
  if (mode) {
    const choosing = { enter: () => inTurn(chooseSpeaker), arrowup: () => inTurn(() => stepThroughSpeakers("previous")), arrowdown: () => inTurn(() => stepThroughSpeakers("next")) };
    const task = key === "escape" ? () => enter("") : mode === "speaker" ? choosing[key] : key === "enter" && (() => inTurn(finishTyping));
    if (task) event.preventDefault(), task();
  } else if (!opening && !event.target.closest("input, textarea, select") && !(event.repeat && !key.startsWith("arrow"))) {
    if (press(key, event.shiftKey)) event.preventDefault();
  }
});
editor.addEventListener("beforeinput", (event) => mode === "split" && event.preventDefault());
$("wave").addEventListener("pointerup", () => mode === "split" && editor.focus());
$("sought").addEventListener("input", () => inTurn(findSpeakers));
$("found").addEventListener("click", (event) => inTurn(() => chooseSpeaker(event.target.closest("li"))));
$("keys").addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button && mode) return say("Press Enter or Esc first.", "error");
  button?.blur();
  if (button) press(button.dataset.key, false);
});
inTurn(show);
