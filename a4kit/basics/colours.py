"""From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness."""

BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#777777"
