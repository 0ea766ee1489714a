#pragma once

#include "core/engine/rows.h"
#include "core/kinds/tags/estimates.h"

namespace crowd::tags {

// The rows of crowd_tags, by the option pairs.
std::unique_ptr<Rows> tag_rows(const TagFit& fit, const Options& options, Runtime& runtime);

}  // namespace crowd::tags
