"""Score the minutes against labelled meetings. docs/measurements.md gives the file format and the measures."""
