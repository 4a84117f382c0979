"""What changed between two graphs. changes.py joins the steps."""
