"""A process per job, job status and collected results."""
