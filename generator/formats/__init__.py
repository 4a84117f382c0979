"""What includemap stores, each with its format number. Every release must read what an earlier one wrote."""
