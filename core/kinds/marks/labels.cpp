// A candidate's label, by Dawid and Skene 1979 among those who marked it.
//
// Departures. Only a label that someone gave can win. A worker's row of the confusion matrix is
// pulled toward the crowd's row, with its errors scaled to that worker's own rate of error. All but
// the commonest labels share one row and column, so that the tables stay small.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/kinds/marks/stages.h"
#include "core/math/probability.h"

namespace crowd::marks {
namespace {

constexpr std::size_t kMostLabelRows = 16;
constexpr double kMostConfusionCells = 1 << 20;
constexpr std::size_t kMostRivalLabels = 16;
constexpr int kLabelRounds = 6;
// Imagined marks: in a row of the crowd's, in a row of a worker's, and among a worker's errors.
constexpr double kPooledRowStrength = 20;
constexpr double kOwnRowStrength = 10;
constexpr double kErrorScaleStrength = 3;
constexpr double kMostImaginedError = 0.7;
// Workers already lean to the common labels, so their shares count at half strength.
constexpr double kShareWeight = 0.5;

class LabelModel {
 public:
  LabelModel(const MarkTable& table, Pins pins, std::span<const double> existence, Runtime& runtime)
      : table_(table),
        pins_(table.gold_has_labels ? pins : Pins()),
        existence_(existence),
        runtime_(runtime) {
    assign_rows();
  }

  void run(std::span<Mark> marks, std::span<double> sureness) {
    const int rounds = labels_ > 1 ? kLabelRounds : 0;
    for (int round = 0; round <= rounds; ++round) {
      counts_.assign(table_.workers() * rows_ * width(), 0);
      for (std::uint32_t candidate = 0; candidate < marks.size(); ++candidate) {
        weigh(candidate);
        if (round < rounds) {
          count(candidate);
          continue;
        }
        const auto best = std::ranges::max_element(chances_) - chances_.begin();
        marks[candidate].label = rivals_[best];
        sureness[candidate] *= chances_[best];
      }
      if (round < rounds) learn();
    }
  }

 private:
  // A row has a cell for each wrong answer's row, and a last one for the right answer.
  std::size_t width() const { return rows_ + 1; }
  // The blank label comes first.
  std::size_t row_of(NameId label) const { return row_of_label_[static_cast<NameId>(label + 1)]; }
  std::size_t cell(const Mark& mark, NameId truth) const {
    return (((table_.worker_of(mark) * rows_) + row_of(truth)) * width()) +
           (mark.label == truth ? rows_ : row_of(mark.label));
  }
  // How many labels a cell stands for.
  double labels_in(std::size_t row, std::size_t column) const {
    const std::size_t all = column + 1 == rows_ ? labels_ - column : 1;
    return static_cast<double>(column == row ? all - 1 : all);
  }

  void assign_rows() {
    std::vector<std::uint32_t> uses(table_.answers.dictionaries[0].size() + 1);
    for (const Mark& mark : table_.marks.all) ++uses[static_cast<NameId>(mark.label + 1)];
    runtime_.poll();
    labels_ = uses.size() - static_cast<std::size_t>(std::ranges::count(uses, 0U));
    const auto affordable = static_cast<std::size_t>(
        std::sqrt(kMostConfusionCells / static_cast<double>(table_.workers() + 1)));
    rows_ = std::max<std::size_t>(std::min({labels_, kMostLabelRows, affordable}), 1);
    std::vector<std::uint32_t> order(uses.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(rows_), {},
                              [&](std::uint32_t at) { return std::pair(~uses[at], at); });
    row_of_label_.assign(uses.size(), rows_ - 1);
    for (std::size_t row = 0; row < rows_; ++row) row_of_label_[order[row]] = row;
  }

  // Sets rivals_ and chances_. Before anything is learned, the chances are shares of the marks.
  void weigh(std::uint32_t candidate) {
    const auto members = table_.candidates[candidate];
    const std::span<const Mark> marks = table_.marks.all;
    runtime_.poll(8 * members.size());
    const Mark* const known = known_mark(pins_, candidate);
    rivals_.assign(1, known != nullptr ? known->label : marks[members[0]].label);
    chances_.assign(1, 1);
    const auto is_first = [&](std::uint32_t member) { return marks[member].label == rivals_[0]; };
    if (known != nullptr || std::ranges::all_of(members, is_first)) return;

    given_.clear();
    for (const std::uint32_t member : members) given_.push_back(marks[member].label);
    std::ranges::sort(given_);
    tallies_.clear();
    for (const NameId label : given_) {
      if (tallies_.empty() || tallies_.back().second != label) tallies_.emplace_back(0, label);
      --tallies_.back().first;
    }
    std::ranges::sort(tallies_);
    tallies_.resize(std::min(tallies_.size(), kMostRivalLabels));
    rivals_.clear();
    chances_.clear();
    for (const auto& [less_votes, label] : tallies_) {
      rivals_.push_back(label);
      chances_.push_back(log_rates_.empty() ? std::log(-less_votes) : log_shares_[row_of(label)]);
      if (log_rates_.empty()) continue;
      for (const auto member : members) chances_.back() += log_rates_[cell(marks[member], label)];
    }
    softmax(chances_);
  }

  void count(std::uint32_t candidate) {
    const auto members = table_.candidates[candidate];
    if (members.size() == 1 && known_mark(pins_, candidate) == nullptr) return;
    for (std::size_t at = 0; at < rivals_.size(); ++at) {
      for (const std::uint32_t member : members) {
        counts_[cell(table_.marks.all[member], rivals_[at])] +=
            existence_[candidate] * chances_[at];
      }
    }
  }

  // The crowd's rows. It also sets log_shares_.
  std::vector<double> pooled_rows() {
    std::vector<double> pooled(rows_ * width());
    for (std::size_t at = 0; at < counts_.size(); ++at) pooled[at % pooled.size()] += counts_[at];
    double right = 3;
    for (std::size_t row = 0; row < rows_; ++row) right += pooled[(row * width()) + rows_];
    const double accuracy = right / std::accumulate(pooled.begin(), pooled.end(), 4.0);
    log_shares_.clear();
    for (std::size_t row = 0; row < rows_; ++row) {
      const auto cells = std::span(pooled).subspan(row * width(), width());
      for (std::size_t column = 0; column < rows_; ++column) {
        cells[column] += kPooledRowStrength * (1 - accuracy) * labels_in(row, column) /
                         static_cast<double>(labels_ - 1);
      }
      cells[rows_] += kPooledRowStrength * accuracy;
      log_shares_.push_back(kShareWeight * std::log(normalise(cells) / labels_in(rows_, row)));
    }
    return pooled;
  }

  void learn() {
    const std::vector<double> pooled = pooled_rows();
    log_rates_.resize(counts_.size());
    for (std::size_t first = 0; first < counts_.size(); first += pooled.size()) {
      runtime_.poll(16 * pooled.size());
      const auto counts_of = [&](std::size_t row) {
        return std::span(counts_).subspan(first + (row * width()), width());
      };
      double errors = kErrorScaleStrength;
      double expected = kErrorScaleStrength;
      for (std::size_t row = 0; row < rows_; ++row) {
        const auto cells = counts_of(row);
        const double total = std::accumulate(cells.begin(), cells.end(), 0.0);
        errors += total - cells[rows_];
        expected += total * (1 - pooled[(row * width()) + rows_]);
      }
      for (std::size_t row = 0; row < rows_; ++row) {
        const auto cells = counts_of(row);
        const auto crowd = std::span(pooled).subspan(row * width(), width());
        const double wrong = 1 - crowd[rows_];
        const double scale = std::min(errors / expected, std::max(1.0, kMostImaginedError / wrong));
        for (std::size_t column = 0; column < rows_; ++column)
          cells[column] += kOwnRowStrength * scale * crowd[column];
        cells[rows_] += kOwnRowStrength * (1 - (scale * wrong));
        normalise(cells);
        for (std::size_t column = 0; column <= rows_; ++column) {
          const double labels = column < rows_ ? std::max(labels_in(row, column), 1.0) : 1;
          log_rates_[first + (row * width()) + column] =
              std::log(std::max(cells[column] / labels, 1e-300));
        }
      }
    }
  }

  const MarkTable& table_;
  Pins pins_;
  std::span<const double> existence_;
  Runtime& runtime_;
  std::size_t labels_ = 0;  // Those that workers gave.
  std::size_t rows_ = 1;
  std::vector<std::size_t> row_of_label_;
  std::vector<double> counts_, log_rates_, log_shares_;
  // Of the present candidate.
  std::vector<NameId> given_, rivals_;
  std::vector<std::pair<int, NameId>> tallies_;  // Votes are negated, so the most come first.
  std::vector<double> chances_;
};

}  // namespace

void estimate_labels(const MarkTable& table, Pins pins, std::span<const double> existence,
                     std::span<Mark> marks, std::span<double> sureness, Runtime& runtime) {
  LabelModel(table, pins, existence, runtime).run(marks, sureness);
}

}  // namespace crowd::marks
