// The matrices of a WFA as heat maps. They show the weights that the picture has no room for.

const MOST_MATRIX_CELLS = 20_000;
const MOST_MATRICES = 64;

function matricesCard({ matrices, states }, alphabet) {
  const shown = matrices.slice(0, Math.min(MOST_MATRICES, MOST_MATRIX_CELLS / states ** 2));
  const most = largest(shown.flat().map(Math.abs));
  const cell = (weight, index) => {
    const [to, from] = [Math.floor(index / states), index % states];
    const fill = colourOfSigned(Math.sign(weight) * Math.sqrt(Math.abs(weight) / most));
    return svg("rect", { x: to, y: from, width: 1, height: 1, style: `fill:${fill}` },
      svg("title", {}, `s${from} to s${to}: ${rounded(weight)}`));
  };
  const figure = (matrix, symbol) =>
    html("figure", {},
      svg("svg", { viewBox: `0 0 ${states} ${states}`, role: "img", "aria-label": `The matrix of ${alphabet[symbol]}` }, matrix.map(cell)),
      html("figcaption", {}, html("code", {}, visible(alphabet[symbol]))));
  const part = shown.length < matrices.length ? ` These are the first ${shown.length} of ${grouped(matrices.length)}.` : "";
  const grid = whenSeen(html("div", { class: "matrices" }), () => fill(grid, shown.map(figure)));
  return shown.length > 0 && card("Matrices",
    `A row is the state that is left. Blue is positive and orange negative, up to ${rounded(most, 3)}.${part}`,
    grid);
}
