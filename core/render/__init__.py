"""How exhibits and tables are drawn: Plotly, HTML, slides and spreadsheets."""
