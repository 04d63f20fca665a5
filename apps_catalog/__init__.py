"""App definitions, their versions, the studio, import and export."""
