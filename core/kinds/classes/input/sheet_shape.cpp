#include "core/kinds/classes/input/sheet_shape.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/ingest/column_names.h"
#include "core/ingest/common_words.h"

namespace crowd {
namespace {

struct Spread {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) {
    count += 1;
    sum += value;
    squares += value * value;
  }
  double variance() const { return (squares - (sum * sum / count)) / count; }
};

bool most_are_called(const SheetSample& sample, SheetSample::Columns columns,
                     std::string_view words) {
  const auto has = [&](std::size_t column) { return has_word(sample.names()[column], words); };
  return 2 * std::ranges::count_if(columns, has) > std::ssize(columns);
}

bool are_called_workers(const SheetSample& sample, SheetSample::Columns columns) {
  return most_are_called(sample, columns, "worker annotator rater judge coder labeler reviewer");
}

}  // namespace

// Raters' numbers rise and fall together. Counts share out a total, so one rises as another falls.
bool holds_counts(const SheetSample& sample, SheetSample::Columns columns) {
  if (columns.size() < 2 || are_called_workers(sample, columns)) return false;
  Spread totals;
  std::vector<Spread> spreads(columns.size());
  double zeros = 0;
  double gaps = 0;
  double largest = 0;
  double lopsided_rows = 0;
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    if (sample.row_ids(row, columns).empty()) continue;
    double total = 0;
    double top = 0;
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const bool is_gap = sample.id(row, columns[at]) == SheetSample::kGap;
      const double count = is_gap ? 0 : sample.number(row, columns[at]);
      if (!(count >= 0) || count != std::floor(count)) return false;
      (is_gap ? gaps : zeros) += count == 0 ? 1 : 0;
      spreads[at].add(count);
      total += count;
      top = std::max(top, count);
    }
    totals.add(total);
    largest = std::max(largest, top);
    lopsided_rows += top > 0 && top >= 0.6 * total ? 1 : 0;
  }
  const double rows = totals.count;
  if (rows < 3) return false;
  double apart = 0;  // The variance that the totals would have if the columns were unrelated.
  for (const Spread& spread : spreads) apart += spread.variance();
  if (apart <= 0) return false;
  if (totals.variance() <= 0) {
    if (largest < 2) return rows >= 10 && zeros > 0;
    return rows >= (zeros + gaps >= rows ? 3 : zeros > 0 ? 4 : 5);
  }
  const double cells = rows * static_cast<double>(columns.size());
  const double ratio = totals.variance() / apart;
  if (largest < 2 || rows < 5) return false;
  if (rows >= 20 && ratio < 0.15) return true;
  if (largest < 3 || zeros < 0.2 * cells || lopsided_rows < 0.8 * rows) return false;
  return ratio < (columns.size() > 2 ? 0.7 : 0.4);
}

bool has_workers_as_rows(const SheetSample& sample, SheetSample::Columns columns,
                         std::string_view id) {
  if (sample.rows() < 2 || columns.size() < 3 || are_called_workers(sample, columns)) return false;
  SheetSample::Pairs along;
  SheetSample::Pairs down;
  SheetSample::Pairs anywhere;
  std::vector<std::uint32_t> all;
  for (std::size_t row = 0; row < sample.rows(); ++row) along.add(sample.row_ids(row, columns));
  for (const std::size_t column : columns) {
    std::vector<std::uint32_t> ids;
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      if (sample.id(row, column) != SheetSample::kGap) ids.push_back(sample.id(row, column));
    }
    all.insert(all.end(), ids.begin(), ids.end());
    down.add(std::move(ids));
  }
  const double filled =
      static_cast<double>(all.size()) / static_cast<double>(sample.rows() * columns.size());
  anywhere.add(std::move(all));
  const double chance = anywhere.share();
  if (chance <= 0 || chance >= 1 || along.all == 0) return false;
  const double kappa_down = (down.share() - chance) / (1 - chance);
  const double kappa_along = (along.share() - chance) / (1 - chance);
  if (kappa_along > 0.1) return false;
  if (is_usual_name(kWorkerColumn, id) ||
      most_are_called(sample, columns, "q question item task unit case subject image img doc")) {
    return kappa_down > kappa_along + 0.25;
  }
  if (!sample.share_labels(columns)) return false;
  // Rules that each give one class or abstain also agree down their columns.
  if (down.share() == 1 && filled < 0.8) return false;
  const double standard_error = std::sqrt(chance / (1 - chance) / std::max(1.0, down.all));
  return kappa_down >= 0.4 && kappa_down > 3.5 * standard_error;
}

}  // namespace crowd
