"""From a filled form to a Job and the files of its session folder."""
