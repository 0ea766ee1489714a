#include "core/kinds/classes/misreadings/sheet_shape.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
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

bool are_called_items(const SheetSample& sample, SheetSample::Columns columns) {
  return most_are_called(sample, columns, "q question item task unit case subject image img doc");
}

// A form's responses have its questions for names, or columns that the form added.
bool is_form(const SheetSample& sample, SheetSample::Columns columns, std::string_view id) {
  const auto asks = [&](std::size_t column) {
    return sample.names()[column].find('?') != std::string::npos;
  };
  return is_form_column(id) || std::ranges::any_of(sample.names(), is_form_column) ||
         2 * std::ranges::count_if(columns, asks) > std::ssize(columns);
}

// How far the cells agree along the rows and down the columns.
struct Directions {
  struct Direction {
    double kappa;
    bool is_clear;  // Both high and beyond luck.
  };
  Direction along, down;
  double filled;  // The share of the cells.
};

std::optional<Directions> compare_directions(const SheetSample& sample,
                                             SheetSample::Columns columns) {
  if (sample.rows() < 2 || columns.size() < 3) return std::nullopt;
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
  if (chance <= 0 || chance >= 1 || along.all == 0) return std::nullopt;
  const auto direction = [&](const SheetSample::Pairs& pairs) {
    const double kappa = (pairs.share() - chance) / (1 - chance);
    const double standard_error = std::sqrt(chance / (1 - chance) / std::max(1.0, pairs.all));
    return Directions::Direction{kappa, kappa >= 0.4 && kappa > 3.5 * standard_error};
  };
  return Directions{direction(along), direction(down), filled};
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
  if (are_called_workers(sample, columns)) return false;
  const std::optional<Directions> cells = compare_directions(sample, columns);
  if (!cells || cells->along.kappa > 0.1) return false;
  const double lead = cells->down.kappa - cells->along.kappa;
  if (is_form(sample, columns, id)) return lead > 0.1;
  if (is_usual_name(kWorkerColumn, id) || are_called_items(sample, columns)) return lead > 0.25;
  if (!sample.share_labels(columns)) return false;
  // Rules that each give one class or abstain also agree down their columns.
  if (cells->down.kappa == 1 && cells->filled < 0.8) return false;
  return cells->down.is_clear;
}

// One constant worker among a few also makes the rows agree, so there must be many rows.
bool has_items_as_rows(const SheetSample& sample, SheetSample::Columns columns) {
  if (sample.rows() <= 2 * columns.size() || are_called_items(sample, columns) ||
      is_form(sample, columns, "")) {
    return false;
  }
  const std::optional<Directions> cells = compare_directions(sample, columns);
  return cells && cells->down.kappa <= 0.1 && cells->along.is_clear;
}

bool is_form_column(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"timestamp", "starttime", "completiontime", "lastmodifiedtime", "startdate", "enddate",
       "email", "emailaddress", "username", "totalscore", "totalpoints", "quizfeedback"});
  return std::ranges::count(kNames, plain_name(name)) > 0;
}

}  // namespace crowd
