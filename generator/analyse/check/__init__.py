"""Checks the rules of includemap.toml. verdict.py joins the steps."""
