"""From a folder of code to one IncludeGraph. docs/sources.md explains the method."""
