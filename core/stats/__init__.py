"""Statistics of predictions. Arrays in; arrays or tables out."""
