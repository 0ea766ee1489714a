#pragma once

#include <unistd.h>

namespace crowd {

inline bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace crowd
