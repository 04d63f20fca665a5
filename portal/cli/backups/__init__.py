"""The whole database in one file, which SQLite and PostgreSQL can both take back.

The file is gzip, with one JSON value to a line: a header that names the applied migrations,
then for each table an object with its columns, and a list for each of its rows. Tables are
read and written as those migrations left them, so a newer Slipway can back up an older
database, and restore an older backup.
"""
