#pragma once

#include <cstdint>
#include <vector>

#include "core/base/runtime.h"
#include "core/base/value_list.h"

namespace crowd {

// The indices of `keys` in the order of compare_keys, by radix sort.
std::vector<std::uint32_t> key_order(const ValueList& keys, Runtime& runtime);

}  // namespace crowd
