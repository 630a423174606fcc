"""The colours of every chart. They are mostly Okabe and Ito's, which colour-blind readers can tell apart."""

COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999999", "#7f6000"
