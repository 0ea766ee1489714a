#pragma once

// In the loadable file every call goes through the host's table of functions; with SQLITE_CORE
// defined, it is a plain call. Use nothing newer than SQLite 3.39: older hosts' tables end there.
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3

// Newer hosts demand this of a function that sets a subtype, and 3.40 ignores it.
#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0x001000000
#endif
