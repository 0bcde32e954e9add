// Sends the controls to bodyshop and shows the frames that come back. Nothing is simulated or drawn here.

const FRAME_MS = 40; // two control steps, so that motion is even
const MOST_PIXELS = 1.3e6;
const FEWEST_PIXELS = 0.25e6;
const STALL_MS = 3000;
const UNITS = ["m/s", "m/s", "rad/s"];
const STEERING = {
  KeyW: [0, 1], ArrowUp: [0, 1], KeyS: [0, -1], ArrowDown: [0, -1], KeyA: [1, 1], KeyD: [1, -1],
  KeyQ: [2, 1], ArrowLeft: [2, 1], KeyE: [2, -1], ArrowRight: [2, -1],
};
const BUTTONS = { KeyX: "stop", KeyP: "push", Space: "pause", KeyR: "reset" };

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const speed = (value, axis) => `${(Math.round(value * 100) / 100).toFixed(2)} ${UNITS[axis]}`;
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

const canvas = byId("picture");
const sliders = ["forward", "sideways", "turning"].map(byId);
const tab = crypto.getRandomValues(new Uint32Array(1))[0];
const heldKeys = new Set();
const pending = { reset: false, push: false };
let run = null;
let listed = [];
let opened = { robot: -1 };
let whatIf = null;
let paused = false;
let pixels = 0.7e6;

async function ask(path, body) {
  const stalled = setTimeout(say, STALL_MS, "bodyshop view is not answering yet. A robot's first start can take a while.");
  try {
    const request = body && { method: "POST", body: JSON.stringify(body), headers: { Run: run } };
    const response = await fetch(path, request).catch(() => {
      throw new Error("bodyshop view has stopped. Start it again, and this page will carry on.");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
  } finally {
    clearTimeout(stalled);
  }
}

function say(message) {
  byId("message").textContent = message;
  byId("message").hidden = !message;
}

function chooseLinkedRobot() {
  const linked = listed.findIndex((robot) => robot.anchor === decodeURIComponent(location.hash.slice(1)));
  byId("robot").selectedIndex = Math.max(linked, 0);
}

async function list() {
  ({ run, robots: listed } = await (await ask("robots")).json());
  byId("robot").replaceChildren(...listed.map((robot) => new Option(robot.name)));
  chooseLinkedRobot();
}

// Nothing is said of a robot until the server has opened it, so that the words never belong to another.
function close() {
  opened = { robot: -1 };
  byId("summary").textContent = byId("saved").textContent = "";
  byId("file").removeAttribute("href");
  byId("variables").replaceChildren();
}

async function open(robot) {
  close();
  const { summary, anchor } = listed[robot];
  opened = { robot, ...(await (await ask("open", { tab, robot })).json()) };
  history.replaceState(null, "", `#${anchor}`);
  byId("summary").textContent = summary;
  byId("file").href = `./${encodeURIComponent(anchor)}.zip`;
  byId("start").replaceChildren(...opened.starts.map((start) => new Option(start.label)));
  for (const slider of sliders) Object.assign(slider, { min: -opened.top_speed_mps, max: opened.top_speed_mps });
  byId("forward").value = 0.5 * opened.top_speed_mps;
  chooseStart();
  // A robot that the model cannot walk was never searched.
  byId("show").hidden = byId("search").hidden = byId("what-if").hidden = iterates()[0] === "";
}

function variableSlider({ name, unit, value, min, max, hardware }, index) {
  const label = byId("variable").content.firstElementChild.cloneNode(true);
  const [title, output, input] = label.children;
  const inMm = unit === "mm";
  const show = (shown) => (output.value = `${inMm ? Math.round(shown) : shown.toPrecision(3)} ${unit}`);
  title.textContent = name.replaceAll("_", " ");
  label.classList.toggle("controller", !hardware);
  Object.assign(input, { name, min, max, value });
  show(value);
  input.oninput = () => {
    whatIf ??= opened.sliders.map((slider) => slider.value);
    whatIf[index] = inMm ? Math.round(input.valueAsNumber) : Number(input.valueAsNumber.toPrecision(3));
    show(whatIf[index]);
  };
  return label;
}

function endWhatIf() {
  if (whatIf || !byId("variables").children.length) byId("variables").replaceChildren(...opened.sliders.map(variableSlider));
  whatIf = null;
}

async function save() {
  const response = await ask("save", controls());
  const file = JSON.parse(response.headers.get("Saved"));
  const download = file.split("/").pop().replace(/urdf$/, "zip");
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download }).click();
  return `Saved as ${file} in the run's folder.`;
}

const iterates = () => opened.starts[byId("start").selectedIndex].iterates;

function chooseStart() {
  const last = iterates().length - 1;
  Object.assign(byId("iteration"), { max: last, value: last, disabled: last === 0 });
  endWhatIf();
}

// A held key overrides its slider.
function command() {
  const keyed = [0, 0, 0];
  for (const [axis, sign] of [...heldKeys].map((code) => STEERING[code])) keyed[axis] += sign;
  return sliders.map((slider, axis) => Math.sign(keyed[axis]) * 0.8 * opened.top_speed_mps || slider.valueAsNumber);
}

function controls() {
  const { clientWidth: width, clientHeight: height } = byId("stage");
  const fit = Math.sqrt((paused ? MOST_PIXELS : pixels) / (width * height));
  const scale = Math.min(devicePixelRatio, fit, 2048 / Math.max(width, height));
  return {
    tab, paused, ...pending,
    robot: opened.robot,
    orbit: opened.orbit,
    start: byId("start").selectedIndex,
    iteration: byId("iteration").valueAsNumber,
    what_if: whatIf,
    show: byId("show").hidden ? "original" : document.querySelector("#show :checked").value,
    command: command(),
    size_px: [width, height].map((side) => Math.round(side * scale) || 0),
  };
}

function showReadings({ robots: shown, command: commanded, time_s, differences, prediction }) {
  const cards = byId("cards");
  if (cards.children.length !== shown.length) {
    cards.replaceChildren(...shown.map(() => byId("card").content.cloneNode(true)));
  }
  shown.forEach(({ name, mass_kg, height_m, position_m, velocity, power_w, falls }, side) => {
    const card = cards.children[side];
    const facts = [`${mass_kg.toFixed(1)} kg`, `trunk at ${(1000 * height_m).toFixed(0)} mm`, `${power_w.toFixed(power_w < 10 ? 1 : 0)} W`];
    if (falls) facts.push(falls === 1 ? "1 fall" : `${falls} falls`);
    card.dataset.position = JSON.stringify(position_m);
    card.querySelector(".name").textContent = name;
    card.querySelector(".facts").textContent = facts.join(" · ");
    card.querySelectorAll(".commanded td").forEach((cell, axis) => (cell.textContent = speed(commanded[axis], axis)));
    card.querySelectorAll(".real td").forEach((cell, axis) => (cell.textContent = speed(velocity[axis], axis)));
  });
  document.querySelectorAll(".axis output").forEach((output, axis) => (output.value = speed(commanded[axis], axis)));
  byId("differences").textContent = differences;
  byId("prediction").textContent = prediction || "Move a slider to reshape the result as it walks.";
  byId("clock").textContent = `${time_s.toFixed(1)} s${paused ? ", paused" : ""}`;
}

async function showFrame(sent) {
  Object.assign(pending, { reset: false, push: false });
  const label = sent.what_if ? "Your design, from the sliders below" : iterates()[sent.iteration];
  const response = await ask("frame", sent);
  const picture = await createImageBitmap(await response.blob());
  if (canvas.width !== picture.width || canvas.height !== picture.height) {
    Object.assign(canvas, { width: picture.width, height: picture.height });
  }
  canvas.getContext("2d", { alpha: false }).drawImage(picture, 0, 0);
  picture.close();
  showReadings(JSON.parse(response.headers.get("Readings")));
  byId("iterate").textContent = label;
  say("");
}

async function animate() {
  let lastSent = "";
  let typicalMs = FRAME_MS;
  for (let frame = 1; ; frame++) {
    await new Promise(requestAnimationFrame); // never fires in a hidden tab
    const began = performance.now();
    try {
      if (!run) await list();
      if (byId("robot").selectedIndex !== opened.robot) await open(byId("robot").selectedIndex);
      const sent = controls();
      if (paused && JSON.stringify(sent) === lastSent) continue;
      lastSent = JSON.stringify(sent);
      await showFrame(sent);
    } catch (error) {
      // The server that answers next may show another run.
      say(error.message);
      close();
      run = null;
      lastSent = "";
      await sleep(1500);
    }
    // A slow machine or tunnel gets smaller frames, not fewer.
    const tookMs = performance.now() - began;
    if (!paused) typicalMs += 0.1 * (Math.min(tookMs, 4 * FRAME_MS) - typicalMs);
    if (frame % 25 === 0 && Math.abs(typicalMs / FRAME_MS - 0.8) > 0.2) {
      pixels = clamp(pixels * (typicalMs > FRAME_MS ? 0.8 : 1.2), FEWEST_PIXELS, MOST_PIXELS);
    }
    await sleep(FRAME_MS - 8 - tookMs);
  }
}

byId("robot").onchange = ({ target }) => {
  say("Loading…");
  history.replaceState(null, "", `#${listed[target.selectedIndex].anchor}`);
};
window.onhashchange = chooseLinkedRobot;
byId("start").onchange = chooseStart;
byId("iteration").oninput = endWhatIf;
byId("undo").onclick = () => {
  byId("start").selectedIndex = 0;
  chooseStart();
};
byId("save").onclick = async () => (byId("saved").textContent = await save().catch((error) => error.message));
byId("stop").onclick = () => sliders.forEach((slider) => (slider.value = 0));
byId("push").onclick = () => (pending.push = true);
byId("reset").onclick = () => (pending.reset = true);
byId("pause").onclick = () => byId("pause").setAttribute("aria-pressed", (paused = !paused));
// A control that was clicked gives the keyboard back, so that the arrow keys steer.
document.addEventListener("change", ({ target }) => target.matches("select") && target.matches(":hover") && target.blur());
document.addEventListener("click", ({ target, detail }) => detail && target.closest("button, input")?.blur());

document.onkeydown = (event) => {
  const { code, target } = event;
  const belongsToControl = /^(Arrow|Space)/.test(code) && target.matches("input, select, button");
  if (event.ctrlKey || event.metaKey || event.altKey || belongsToControl) return;
  if (code in STEERING) heldKeys.add(code);
  else if (!(code in BUTTONS)) return;
  else if (!event.repeat) byId(BUTTONS[code]).click();
  event.preventDefault();
};
document.onkeyup = ({ code }) => heldKeys.delete(code);
window.onblur = () => heldKeys.clear();

canvas.onpointerdown = ({ pointerId }) => canvas.setPointerCapture(pointerId);
canvas.onpointermove = ({ pointerId, movementX, movementY }) => {
  if (!canvas.hasPointerCapture(pointerId) || !opened.orbit) return;
  opened.orbit.azimuth_rad -= 0.007 * movementX;
  opened.orbit.elevation_rad = clamp(opened.orbit.elevation_rad + 0.005 * movementY, 0, 1.5);
};
canvas.onwheel = (event) => {
  event.preventDefault();
  if (opened.orbit) opened.orbit.zoom = clamp(opened.orbit.zoom * Math.exp(-0.001 * event.deltaY), 0.2, 2.5);
};

animate();
