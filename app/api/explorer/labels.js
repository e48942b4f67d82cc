// Where labels go, so that none covers another label or a dot.

const DOT = 8; // the room that a dot keeps around its centre, in pixels
const REACHES = [9, 13, 22, 34, 50, 70];
// Beside the dot reads best, then above or below it.
const ANGLES = [0, 180, 270, 90, 315, 45, 225, 135, 340, 20, 200, 160, 290, 70, 250, 110];

/** A box for each label, or undefined where none fits. Earlier labels choose first. */
export function placeLabels(dots, sizes, frame) {
  const taken = dots.map(([x, y]) => ({ x: x - DOT, y: y - DOT, width: 2 * DOT, height: 2 * DOT }));
  return dots.map((dot, place) => {
    const box = candidates(dot, sizes[place]).find(
      (each) => within(each, frame) && !taken.some((other) => overlap(each, other)),
    );
    if (box) taken.push(box);
    return box;
  });
}

function candidates([x, y], { width, height }) {
  return REACHES.flatMap((reach) =>
    ANGLES.map((degrees) => {
      const [dx, dy] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
      const anchor = [x + dx * reach, y + dy * reach];
      // The box turns its nearest side or corner towards the dot.
      const [left, top] = [dx, dy].map((share) => (Math.round(share) - 1) / 2);
      return { x: anchor[0] + left * width, y: anchor[1] + top * height, width, height, anchor, reach };
    }),
  );
}

const within = (box, frame) =>
  box.x >= 0 && box.y >= 0 && box.x + box.width <= frame.width && box.y + box.height <= frame.height;

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
