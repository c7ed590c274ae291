"""The figures of a report. Each function returns a matplotlib figure, which a notebook shows as it is."""
