"""`python -m sqlite_crowd` prints the path of the loadable file, for the sqlite3 shell."""

from sqlite_crowd import loadable_path

print(loadable_path())
