#pragma once

#include "core/base/options.h"
#include "core/kinds/marks/marks.h"

namespace crowd::marks {

// Fills the table from its answers, and groups the marks. Returns false after an error.
bool read_marks(MarkTable& table, const Options& options, InputProblems& problems,
                Runtime& runtime);

// Warns if some boxes seem to be in percent or fractions of the image, and others in pixels.
void check_units(const MarkTable& table, InputProblems& problems, Runtime& runtime);

}  // namespace crowd::marks
