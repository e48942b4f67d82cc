// From unit vectors to the plane, by multidimensional scaling.

const ROUNDS = 60;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const dot = (a, b) => a.reduce((total, value, i) => total + value * b[i], 0);

export const cosines = (vectors) => vectors.map((a) => vectors.map((b) => dot(a, b)));

/** An [x, y] for each row of `cosines`, with distances close to 1 - cosine. */
export function project(cosines) {
  // Principal components alone would heap most terms in one spot.
  let places = principalComponents(cosines);
  for (let round = 0; round < ROUNDS; round++) places = reduceStress(places, cosines);
  return places;
}

/** The edges of a minimum spanning tree, by Prim's algorithm. */
export function spanningTree(cosines) {
  const joined = new Set([0]);
  const edges = [];
  while (joined.size < cosines.length) {
    const open = [...joined]
      .flatMap((from) => cosines.map((_, to) => [from, to]))
      .filter(([, to]) => !joined.has(to));
    const strength = ([from, to]) => cosines[from][to];
    const best = open.reduce((one, other) => (strength(other) > strength(one) ? other : one));
    edges.push(best);
    joined.add(best[1]);
  }
  return edges;
}

function principalComponents(cosines) {
  const means = cosines.map(mean);
  const overall = mean(means);
  const centred = cosines.map((row, i) =>
    row.map((value, j) => value - means[i] - means[j] + overall),
  );
  const xs = leadingComponent(centred, 1);
  const rest = centred.map((row, i) => row.map((value, j) => value - xs[i] * xs[j]));
  const ys = leadingComponent(rest, 2);
  return xs.map((x, i) => [x, ys[i]]);
}

/** Power iteration from a fixed start, so that a shared link shows the same map. */
function leadingComponent(matrix, seed) {
  let vector = matrix.map((_, i) => Math.cos(seed * i));
  let eigenvalue = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const product = matrix.map((row) => dot(row, vector));
    eigenvalue = Math.hypot(...product);
    vector = product.map((value) => value / (eigenvalue || 1));
  }
  return vector.map((value) => value * Math.sqrt(eigenvalue));
}

/** One step of SMACOF: the Guttman transform. */
function reduceStress(places, cosines) {
  return places.map(([x, y], i) => {
    const pushes = places.map(([u, v], j) => {
      const distance = Math.hypot(x - u, y - v);
      const stretch = distance && (1 - cosines[i][j]) / distance;
      return [stretch * (x - u), stretch * (y - v)];
    });
    return [0, 1].map((axis) => mean(pushes.map((push) => push[axis])));
  });
}
