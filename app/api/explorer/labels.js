// Where labels go, so that none covers another label or a dot, and few cover a line.

const DOT = 8; // the room that a dot keeps around its centre, in pixels
const REACHES = [9, 13, 22, 34, 50, 70];
const CROSSING = 5; // lying on a line is as bad as this much more reach
// Beside the dot reads best, then above or below it.
const ANGLES = [0, 180, 270, 90, 315, 45, 225, 135, 340, 20, 200, 160, 290, 70, 250, 110];

/** A box for each label, or undefined where none fits. Earlier labels choose first. */
export function placeLabels(dots, sizes, lines, frame) {
  const taken = dots.map((dot) => square(dot, DOT));
  const traces = lines.map(trace);
  const covers = (box, others) => others.some((other) => overlap(box, other));
  const cost = (box) => box.reach + CROSSING * traces.filter((line) => covers(box, line)).length;
  return dots.map((dot, place) => {
    const [best] = candidates(dot, sizes[place])
      .filter((box) => within(box, frame) && !covers(box, taken))
      .map((box) => ({ ...box, cost: cost(box) }))
      .sort((a, b) => a.cost - b.cost);
    if (best) taken.push(best);
    return best;
  });
}

const square = ([x, y], half) => ({ x: x - half, y: y - half, width: 2 * half, height: 2 * half });

/** A line, as specks a dot's radius apart. */
function trace([[x, y], [u, v]]) {
  const length = Math.ceil(Math.hypot(u - x, v - y) / DOT);
  const speck = (_, step) =>
    square([x + ((u - x) * step) / length, y + ((v - y) * step) / length], 1);
  return Array.from({ length }, speck);
}

function candidates([x, y], { width, height }) {
  return REACHES.flatMap((reach) =>
    ANGLES.map((degrees) => {
      const [dx, dy] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
      const anchor = [x + dx * reach, y + dy * reach];
      // The box turns its nearest side or corner towards the dot.
      const [left, top] = [dx, dy].map((share) => (Math.round(share) - 1) / 2);
      return {
        x: anchor[0] + left * width,
        y: anchor[1] + top * height,
        width,
        height,
        anchor,
        reach,
      };
    }),
  );
}

const within = (box, frame) =>
  box.x >= 0 &&
  box.y >= 0 &&
  box.x + box.width <= frame.width &&
  box.y + box.height <= frame.height;

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
