#pragma once

#include <cstdint>
#include <vector>

#include "core/base/value_list.h"
#include "core/engine/runtime.h"

namespace crowd {

// The indices of `keys` in the order of compare_keys, by radix sort.
std::vector<std::uint32_t> key_order(const ValueList& keys, Runtime& runtime);

}  // namespace crowd
