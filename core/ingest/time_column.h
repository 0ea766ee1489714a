#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>

#include "core/engine/source_table.h"
#include "core/ingest/timestamp.h"

namespace crowd {

// Reads the times of one column. One date such as 13/02/2024 settles the order of all the others.
class TimeColumn {
 public:
  TimeColumn(SourceTable& source, std::string column, std::string_view date_order)
      : source_(source), column_{std::move(column)} {
    if (date_order.empty()) return;
    order_ = date_order == "dmy" ? DateOrder::day_first : DateOrder::month_first;
  }

  // In seconds, or the cell itself if it has no sure order.
  Value read(const Value& cell) {
    double seconds = time_of(cell, order_.value_or(DateOrder::unknown));
    if (std::isnan(seconds) && !order_) {
      order_ = find_order();
      seconds = time_of(cell, *order_);
    }
    return std::isfinite(seconds) ? Value(seconds) : cell;
  }

 private:
  // A scan of its own, which only a column with an unclear date pays for.
  DateOrder find_order() {
    bool day_first = false;
    bool month_first = false;
    source_.scan(column_, [&](Row row) {
      const DateOrder order = date_order_of(row[0]);
      day_first = day_first || order == DateOrder::day_first;
      month_first = month_first || order == DateOrder::month_first;
    });
    if (day_first == month_first) return DateOrder::unknown;
    return day_first ? DateOrder::day_first : DateOrder::month_first;
  }

  SourceTable& source_;
  std::array<std::string, 1> column_;
  std::optional<DateOrder> order_;
};

}  // namespace crowd
