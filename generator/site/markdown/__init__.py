"""The user's Markdown pages and notes."""
