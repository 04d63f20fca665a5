"""Running a scheduler's programs and reading their output, for every scheduler."""
