#pragma once

#include "core/kinds/classes/input/collector.h"

namespace crowd {

// Turns collected rows into a Dataset, and frees them as it goes.
Dataset assemble(CollectedRows& rows, Gold& gold, const ReadingRules& rules, Runtime& runtime);

}  // namespace crowd
