"""What the commands print: text, JSON, Markdown and annotations."""
