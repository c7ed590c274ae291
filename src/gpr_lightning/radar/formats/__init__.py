"""One reader per raw format, each with `SUFFIXES` and `read(path, channel)`, and what they share."""
