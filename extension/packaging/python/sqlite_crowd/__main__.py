"""`python -m sqlite_crowd` prints the path of crowd.so, for the sqlite3 shell or Datasette."""

from sqlite_crowd import loadable_path

print(loadable_path())
