// Draws the figures of an embed, a standalone file or a report.
for (const element of document.querySelectorAll(".plot")) {
  const figure = JSON.parse(element.nextElementSibling.textContent);
  element.style.minHeight = `${figure.layout.height * 0.7}px`;
  delete figure.layout.height;
  Plotly.newPlot(element, figure);
}
