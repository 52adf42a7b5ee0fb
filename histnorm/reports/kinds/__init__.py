"""One module for each kind of report. Each has `draw(page, tables)`."""
