"""From Doxygen's facts to one IncludeGraph. docs/recovery.md explains the method."""
