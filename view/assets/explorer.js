// Sends the controls to bodyshop and shows the frames that come back. Nothing is simulated or drawn here.

const FRAME_MS = 40; // two control steps, so that motion is even
const MOST_PIXELS = 1.3e6;
const FEWEST_PIXELS = 0.25e6;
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
let robots = [];
let opened = { robot: -1 };
let paused = false;
let pixels = 0.7e6;

async function ask(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("bodyshop view has stopped. Start it again, and this page will carry on.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function say(message) {
  byId("message").textContent = message;
  byId("message").hidden = !message;
}

async function open(robot) {
  say("Loading…");
  const { summary, href } = robots[robot];
  byId("summary").textContent = summary;
  byId("file").hidden = !href;
  if (href) byId("file").href = href;
  opened = { robot, ...(await (await ask("open", { tab, robot })).json()) };
  byId("start").replaceChildren(...opened.starts.map((start) => new Option(start.label)));
  for (const slider of sliders) Object.assign(slider, { min: -opened.top_speed_mps, max: opened.top_speed_mps });
  chooseStart();
  // A robot that the model cannot walk was never searched.
  byId("show").hidden = byId("search").hidden = iterates()[0] === "";
}

const iterates = () => opened.starts[byId("start").selectedIndex].iterates;

function chooseStart() {
  const last = iterates().length - 1;
  Object.assign(byId("iteration"), { max: last, value: last, disabled: last === 0 });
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
    show: byId("show").hidden ? "original" : document.querySelector("#show :checked").value,
    command: command(),
    size_px: [width, height].map((side) => Math.round(side * scale) || 0),
  };
}

function showReadings({ robots: shown, command: commanded, time_s }) {
  const cards = byId("cards");
  if (cards.children.length !== shown.length) {
    cards.replaceChildren(...shown.map(() => byId("card").content.cloneNode(true)));
  }
  shown.forEach(({ name, mass_kg, height_m, position_m, velocity, falls }, side) => {
    const card = cards.children[side];
    const facts = [`${mass_kg.toFixed(1)} kg`, `trunk at ${(1000 * height_m).toFixed(0)} mm`];
    if (falls) facts.push(falls === 1 ? "1 fall" : `${falls} falls`);
    card.dataset.position = JSON.stringify(position_m);
    card.querySelector(".name").textContent = name;
    card.querySelector(".facts").textContent = facts.join(" · ");
    card.querySelectorAll(".commanded td").forEach((cell, axis) => (cell.textContent = speed(commanded[axis], axis)));
    card.querySelectorAll(".real td").forEach((cell, axis) => (cell.textContent = speed(velocity[axis], axis)));
  });
  document.querySelectorAll(".axis output").forEach((output, axis) => (output.value = speed(commanded[axis], axis)));
  byId("clock").textContent = `${time_s.toFixed(1)} s${paused ? ", paused" : ""}`;
}

async function showFrame(sent) {
  Object.assign(pending, { reset: false, push: false });
  const label = iterates()[sent.iteration];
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

async function run() {
  let lastSent = "";
  let typicalMs = FRAME_MS;
  for (let frame = 1; ; frame++) {
    await new Promise(requestAnimationFrame); // never fires in a hidden tab
    const began = performance.now();
    try {
      if (!robots.length) {
        robots = await (await ask("robots")).json();
        robots.forEach((robot) => byId("robot").add(new Option(robot.name)));
      }
      if (byId("robot").selectedIndex !== opened.robot) await open(byId("robot").selectedIndex);
      const sent = controls();
      if (paused && JSON.stringify(sent) === lastSent) continue;
      lastSent = JSON.stringify(sent);
      await showFrame(sent);
    } catch (error) {
      say(error.message);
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

byId("start").onchange = chooseStart;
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

run();
