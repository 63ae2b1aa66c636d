"""Tables and figures, and the pages, slides and reports made from them."""
