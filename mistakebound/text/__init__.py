"""Numbers, lists and tables as text, Markdown, LaTeX and HTML."""
