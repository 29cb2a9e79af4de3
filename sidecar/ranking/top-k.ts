/** The positions of the highest scores above zero, best first. `breakTie` orders two positions of one score. */
export function topK(scores: Float32Array, limit: number, breakTie: (a: number, b: number) => number): number[] {
  let best: number[] = [];
  const trimmed = () => best.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0) || breakTie(a, b)).slice(0, limit);
  let floor = Number.MIN_VALUE;
  let worst: number | undefined;
  // Scan backwards: later notes win ties, so this raises the cut-off soonest.
  for (let at = scores.length - 1; at >= 0; at--) {
    const score = scores[at] ?? 0;
    if (score < floor || (score === floor && worst !== undefined && breakTie(at, worst) > 0)) continue;
    if (best.push(at) < limit * 2) continue;
    best = trimmed();
    worst = best.at(-1);
    floor = scores[worst ?? 0] ?? floor;
  }
  return trimmed();
}
