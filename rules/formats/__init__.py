"""Rule files: text, CSV, JSON and workbooks both ways; Markdown and HTML for reading."""
