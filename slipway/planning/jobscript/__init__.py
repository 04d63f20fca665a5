"""The script that a job runs, and the files that it leaves in the session folder."""
