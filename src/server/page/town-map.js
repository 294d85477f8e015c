// Draws the town from its tiles alone, and lets it be dragged and zoomed.

const COLOURS = { ground: "#b5cf98", wild: "#7fa06c", wall: "#5f544b", home: "#efe3cb", shop: "#f6d9ae", yard: "#cfe0a8", thing: "#b9946a", bed: "#9db4d6", plant: "#8fbf77", ink: "#2a2622", mark: "#c8571b" };
const FONT = "system-ui, sans-serif";
const BUBBLE_WIDTH = 210;
/** Pixels a tile from which objects are named. */
const DETAILED = 30;

export class MapView {
  /** Where the map is looked at from, once it has been moved by hand. */
  #camera = null;
  #figures = [];

  constructor(canvas, record, onPick) {
    Object.assign(this, { canvas, record, town: record.town, pen: canvas.getContext("2d") });
    this.#survey();
    this.#listen(onPick);
  }

  /** Paints the ground once, a pixel a tile, and finds where each building's name goes. */
  #survey() {
    const { width, height, blocked, room_at, rooms, buildings, objects } = this.town;
    this.ground = Object.assign(document.createElement("canvas"), { width, height });
    const pen = this.ground.getContext("2d");
    const paint = (tile, colour) => {
      pen.fillStyle = colour;
      pen.fillRect(...this.record.xy(tile), 1, 1);
    };
    const around = (tile) => [-width, 0, width].flatMap((row) => [tile + row - 1, tile + row, tile + row + 1]);
    const isYard = (room) => /garden|park|grounds|yard/i.test(room.name);
    const isIndoors = (tile) => rooms[room_at[tile]] && !isYard(rooms[room_at[tile]]);
    this.bounds = buildings.map(() => ({ left: width, right: 0, top: height }));
    blocked.forEach((isBlocked, tile) => {
      const [room, [x, y]] = [rooms[room_at[tile]], this.record.xy(tile)];
      const floor = !room ? "ground" : isYard(room) ? "yard" : buildings[room.building].public ? "shop" : "home";
      paint(tile, COLOURS[!isBlocked ? floor : around(tile).some(isIndoors) ? "wall" : "wild"]);
      const box = room && this.bounds[room.building];
      if (box) Object.assign(box, { left: Math.min(box.left, x), right: Math.max(box.right, x + 1), top: Math.min(box.top, y) });
    });
    for (const { name, tiles } of objects) {
      const kind = /garden|tree|alder/i.test(name) ? "plant" : /\bbed\b/i.test(name) ? "bed" : "thing";
      tiles.forEach((tile) => paint(tile, COLOURS[kind]));
    }
  }

  get camera() {
    const [{ clientWidth, clientHeight }, { width, height }] = [this.canvas, this.town];
    const scale = Math.min(clientWidth / width, clientHeight / height);
    return this.#camera ?? { scale, x: (clientWidth - width * scale) / 2, y: (clientHeight - height * scale) / 2 };
  }

  #listen(onPick) {
    let dragged = 0;
    this.canvas.onpointerdown = () => (dragged = 0);
    this.canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      const { scale, x, y } = this.camera;
      this.#camera = { scale, x: x + movementX, y: y + movementY };
      dragged += Math.abs(movementX) + Math.abs(movementY);
    };
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      const { scale, x, y } = this.camera;
      const by = Math.min(64, Math.max(1, scale * 1.002 ** -event.deltaY)) / scale;
      this.#camera = { scale: scale * by, x: event.offsetX + (x - event.offsetX) * by, y: event.offsetY + (y - event.offsetY) * by };
    };
    this.canvas.ondblclick = () => (this.#camera = null);
    this.canvas.onclick = ({ offsetX, offsetY }) => {
      if (dragged > 4) return;
      const away = ({ x, y }) => Math.hypot(...this.#point(x + 0.5, y + 0.5).map((at, axis) => at - [offsetX, offsetY][axis]));
      const [nearest] = this.#figures.toSorted((a, b) => away(a) - away(b));
      onPick(nearest && away(nearest) < Math.max(18, this.camera.scale) ? nearest.agent : null);
    };
  }

  #point(x, y) {
    const camera = this.camera;
    return [camera.x + x * camera.scale, camera.y + y * camera.scale];
  }

  #label(text, [x, y], size, colour = COLOURS.ink, halo = "#fffc") {
    Object.assign(this.pen, { font: `600 ${size}px ${FONT}`, textAlign: "center", lineWidth: 3, lineJoin: "round", strokeStyle: halo, fillStyle: colour });
    if (halo) this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
  }

  #wrapped(text, width) {
    const lines = [""];
    for (const word of text.split(" ")) {
      if (lines.at(-1) && this.pen.measureText(`${lines.at(-1)} ${word}`).width > width) lines.push(word);
      else lines.push(`${lines.pop()} ${word}`.trim());
    }
    return lines;
  }

  draw(step, chosen) {
    const { canvas, pen, town, record } = this;
    [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.imageSmoothingEnabled = false;
    pen.textBaseline = "middle";
    const { scale, x, y } = this.camera;
    pen.drawImage(this.ground, x, y, town.width * scale, town.height * scale);
    const hour = record.date(step).getUTCHours() + record.date(step).getUTCMinutes() / 60;
    pen.fillStyle = `rgb(20 28 70 / ${0.4 * Math.min(1, Math.max(0, (Math.abs(hour - 13) - 6) / 2))})`;
    pen.fillRect(x, y, town.width * scale, town.height * scale);
    this.#names(step);
    this.#figures = town.people.map((_, agent) => record.figure(agent, step));
    this.#figures.forEach((figure) => this.#person(figure, figure.agent === chosen));
    const taken = [];
    this.#figures.filter(({ saying }) => saying).forEach((figure) => this.#bubble(figure, taken));
  }

  #names(step) {
    const { town, record, camera: { scale } } = this;
    const middle = ({ tiles }) => this.#point(...record.xy(tiles[tiles.length >> 1]).map((at) => at + 0.5));
    this.bounds.forEach(({ left, right, top }, building) => {
      if (left >= right) return;
      const { name, public: isPublic } = town.buildings[building];
      const [[x, y], size] = [this.#point((left + right) / 2, top - 1), isPublic ? 12 : 10];
      this.pen.font = `600 ${size}px ${FONT}`;
      const lines = this.#wrapped(name, (right - left + 1) * scale);
      lines.forEach((line, row) => this.#label(line, [x, y - (lines.length - row - 0.4) * (size + 1)], size));
    });
    if (scale >= DETAILED) town.objects.forEach((object) => this.#label(object.name, middle(object), 10, "#5a4630"));
    for (const [object, state] of record.states(step)) {
      this.#label(`${town.objects[object].name}: ${state}`, middle(town.objects[object]), 12, "#b3200a");
    }
  }

  #person({ agent, x, y, asleep, walking }, isChosen) {
    const { pen } = this;
    const [at, radius] = [this.#point(x + 0.5, y + 0.5), Math.max(8, this.camera.scale * 0.5)];
    const { name, called } = this.town.people[agent];
    pen.beginPath();
    pen.arc(...at, radius, 0, 2 * Math.PI);
    // The golden angle keeps neighbours in the list apart in hue.
    Object.assign(pen, { fillStyle: `hsl(${agent * 137.5} 60% 36%)`, strokeStyle: isChosen ? COLOURS.mark : "#fff", lineWidth: isChosen ? 6 : 3 });
    pen.stroke();
    pen.fill();
    this.#label(name.split(" ").slice(0, 2).map((part) => [...part][0]).join(""), at, radius, "#fff", null);
    if (asleep && !walking) this.#label("z", [at[0] + radius, at[1] - radius], 11);
    if (isChosen || this.camera.scale >= 14) this.#label(called, [at[0], at[1] + radius + 8], 11);
  }

  /** Above the speaker, and above any bubble that is in the way. */
  #bubble({ x, y, saying }, taken) {
    const { pen } = this;
    pen.font = `12px ${FONT}`;
    const [lines, [atX, atY]] = [this.#wrapped(saying, BUBBLE_WIDTH), this.#point(x + 0.5, y + 0.5)];
    const [width, height] = [Math.max(...lines.map((line) => pen.measureText(line).width)) + 14, lines.length * 15 + 9];
    const left = Math.max(2, Math.min(atX - width / 2, this.canvas.clientWidth - width - 2));
    let top = atY - height - 20;
    for (const box of taken.toSorted((a, b) => b.top - a.top)) {
      if (left < box.left + box.width && box.left < left + width && top < box.top + box.height && box.top < top + height) top = box.top - height - 4;
    }
    if (top < 0) top = atY + 20;
    taken.push({ left, top, width, height });
    Object.assign(pen, { fillStyle: "#fff", strokeStyle: COLOURS.ink, lineWidth: 1, textAlign: "left" });
    pen.beginPath();
    pen.moveTo(atX, top < atY ? top + height : top);
    pen.lineTo(atX, atY + (top < atY ? -8 : 8));
    pen.roundRect(left, top, width, height, 6);
    pen.fill();
    pen.stroke();
    pen.fillStyle = COLOURS.ink;
    lines.forEach((line, row) => pen.fillText(line, left + 7, top + 12 + row * 15));
  }
}
