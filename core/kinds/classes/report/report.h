#pragma once

#include <string>
#include <string_view>

#include "core/engine/kind.h"

namespace crowd {

// Kind::write_report for classes.
std::string write_report(const Analysis& analysis, const SourceTable& source,
                         std::string_view source_name, Runtime& runtime);

}  // namespace crowd
