// Programs that the tests and the benchmark make up.

/**
 * A straight-line program in which a few values are always live.
 * @param {number} lines
 */
export function longProgram(lines) {
  const body = [...Array(lines).keys()].map((n) => `v${n + 5} = v${n + 4} + v${n}\n`);
  return `${body.join("")}return v${lines + 4}\n`;
}
