"""Stage 2: from facts to one IncludeGraph. Pure functions; docs/recovery.md explains the method."""
