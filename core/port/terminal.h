#pragma once

namespace crowd {

bool stderr_is_terminal();

}  // namespace crowd
