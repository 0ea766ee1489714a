#include "extension/table/row_set.h"

#include <algorithm>

namespace crowd {

void RowSet::append(OwnedValue group_key, std::unique_ptr<Rows> rows) {
  const std::size_t end = size_ + rows->size();
  parts_.push_back({std::move(group_key), std::move(rows), size_, end});
  size_ = end;
}

void RowSet::seek(std::size_t row) {
  current_ = std::ranges::upper_bound(parts_, row, {}, &Part::end) - parts_.begin();
}

}  // namespace crowd
