#pragma once

#include <cstdint>
#include <vector>

#include "core/kinds/classes/result.h"

namespace crowd {

// Hashes of what a fit reads. They depend on values, not on ids or the order of the rows. Models
// store them, so how they are computed is part of the format.
struct Fingerprint {
  std::vector<std::int64_t> items;  // Per item: of its key, its votes and its pin.
  std::int64_t whole = 0;           // Also of the gold, the history and pretrained parameters.

  // The sum of the items' hashes, which an item update can keep current.
  std::int64_t items_hash() const;

  static Fingerprint of(const Group& group, Runtime& runtime);
};

}  // namespace crowd
