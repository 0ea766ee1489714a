#include "core/kinds/common/input/row_order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/ingest/common_problems.h"

namespace crowd {
namespace {

class RowSorter {
 public:
  RowSorter(AnswerRows& rows, std::vector<double>& times, Runtime& runtime)
      : rows_(rows), runtime_(runtime) {
    if (!rows.workers.empty()) ids_.push_back(&rows.workers);
    for (auto& column : rows.names) {
      if (!column.empty()) ids_.push_back(&column);
    }
    for (auto& column : rows.numbers) {
      if (!column.empty()) numbers_.push_back(&column);
    }
    if (!times.empty()) numbers_.push_back(&times);
    int used = 0;
    for (const auto* column : ids_) {
      std::uint32_t largest = 0;  // Of id + 1, which puts a blank first.
      for (const std::uint32_t id : *column) largest = std::max(largest, id + 1);
      const int bits = static_cast<int>(std::bit_width(largest));
      used += bits;
      if (used > 64) break;
      key_bits_.push_back(bits);
    }
  }

  void run() {
    for (std::size_t item = 0; item + 1 < rows_.starts.size(); ++item) {
      const std::uint32_t first = rows_.starts[item];
      const std::uint32_t count = rows_.starts[item + 1] - first;
      runtime_.poll(8 * count);
      if (count > 1) sort(first, count);
    }
  }

 private:
  struct Entry {
    std::uint64_t key;  // The first ids, as many as fit.
    std::uint32_t row;
  };

  bool precedes(const Entry& left, const Entry& right) const {
    if (left.key != right.key) return left.key < right.key;
    for (const auto* column : std::span(ids_).subspan(key_bits_.size())) {
      const std::uint32_t one = (*column)[left.row] + 1;
      const std::uint32_t other = (*column)[right.row] + 1;
      if (one != other) return one < other;
    }
    for (const auto* column : numbers_) {
      const double one = (*column)[left.row];
      const double other = (*column)[right.row];
      if (std::isnan(one) != std::isnan(other)) return std::isnan(one);
      if (one < other || other < one) return one < other;
    }
    return false;
  }

  void sort(std::uint32_t first, std::uint32_t count) {
    constexpr std::uint32_t kMostWithoutPoll = 1 << 14;
    entries_.resize(count);
    for (std::uint32_t at = 0; at < count; ++at) {
      std::uint64_t key = 0;
      for (std::size_t column = 0; column < key_bits_.size(); ++column) {
        key = (key << key_bits_[column]) | ((*ids_[column])[first + at] + 1);
      }
      entries_[at] = {key, first + at};
    }
    sort_entries(entries_, kMostWithoutPoll);
    for (auto* column : ids_) reorder(*column, first, spare_ids_);
    for (auto* column : numbers_) reorder(*column, first, spare_numbers_);
  }

  // Long lists are first split by the leading bits in which their keys differ.
  void sort_entries(std::span<Entry> entries, std::size_t most_without_poll) {
    const auto order = [this](const Entry& left, const Entry& right) {
      return precedes(left, right);
    };
    if (entries.size() <= most_without_poll) {
      std::sort(entries.begin(), entries.end(), order);
      return;
    }
    runtime_.poll();
    const auto [least, most] = std::ranges::minmax(entries, {}, &Entry::key);
    if (least.key == most.key) {
      std::sort(entries.begin(), entries.end(), [&](const Entry& left, const Entry& right) {
        runtime_.poll(1);
        return precedes(left, right);
      });
      return;
    }
    constexpr int kDigitBits = 12;
    const std::uint64_t base = least.key;
    const int shift = std::max(0, static_cast<int>(std::bit_width(most.key - base)) - kDigitBits);
    std::vector<std::uint32_t> ends((1 << kDigitBits) + 1);
    for (const Entry& entry : entries) ++ends[((entry.key - base) >> shift) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (const Entry& entry : std::vector(entries.begin(), entries.end())) {
      runtime_.poll(1);
      entries[ends[(entry.key - base) >> shift]++] = entry;
    }
    for (std::size_t digit = 0, begin = 0; digit + 1 < ends.size(); begin = ends[digit++]) {
      runtime_.poll(16 * (ends[digit] - begin));
      sort_entries(entries.subspan(begin, ends[digit] - begin), most_without_poll);
    }
  }

  template <class T>
  void reorder(std::vector<T>& column, std::uint32_t first, std::vector<T>& spare) {
    if (spare.size() < entries_.size()) spare.resize(entries_.size());
    runtime_.poll(entries_.size());
    for (std::size_t at = 0; at < entries_.size(); ++at) spare[at] = column[entries_[at].row];
    for (std::size_t at = 0; at < entries_.size(); ++at) column[first + at] = spare[at];
  }

  AnswerRows& rows_;
  Runtime& runtime_;
  std::vector<std::vector<std::uint32_t>*> ids_;
  std::vector<std::vector<double>*> numbers_;
  std::vector<int> key_bits_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> spare_ids_;
  std::vector<double> spare_numbers_;
};

// Of sorted cells; the first on a tie.
template <class T>
T most_frequent(std::span<const T> cells) {
  T best = cells.front();
  std::size_t most = 0;
  for (std::size_t begin = 0, end = 0; begin < cells.size(); begin = end) {
    while (end < cells.size() && cells[end] == cells[begin]) ++end;
    if (end - begin > most) best = cells[begin];
    most = std::max(most, end - begin);
  }
  return best;
}

template <class T>
T one_answer(std::span<const T> cells, std::span<const double> times, std::string_view rule) {
  if (rule == "latest") return cells[std::ranges::max_element(times) - times.begin()];
  if constexpr (std::is_floating_point_v<T>) {
    if (rule == "mean" && cells.front() != cells.back()) {
      return std::accumulate(cells.begin(), cells.end(), 0.0) / static_cast<double>(cells.size());
    }
  }
  return most_frequent(cells);
}

template <class T>
void resolve(Answers& answers, std::vector<T>& cells, std::span<const double> times,
             const Options& options, Runtime& runtime) {
  const std::string_view rule = options.text("repeats");
  AnswerRows& rows = answers.rows;
  std::uint64_t extra = 0;
  std::string example;
  std::uint32_t kept = 0;
  for (std::uint32_t item = 0, begin = 0; item + 1 < rows.starts.size(); ++item) {
    const std::uint32_t last = rows.starts[item + 1];
    runtime.poll(last - begin);
    for (std::uint32_t end = begin; begin < last; begin = end) {
      const WorkerId worker = rows.workers[end++];
      while (end < last && rows.workers[end] == worker && worker != answers.anonymous) ++end;
      const std::uint32_t count = end - begin;
      if (count > 1 && extra == 0) {
        example = concat("worker ", describe(answers.workers[worker]), " on item ",
                         describe(answers.items[item]));
      }
      extra += count - 1;
      if (count > 1 && rule != "all") {
        cells[end - 1] = one_answer(std::span<const T>(cells).subspan(begin, count),
                                    times.empty() ? times : times.subspan(begin, count), rule);
        begin = end - 1;
      }
      for (; begin < end; ++begin, ++kept) {
        rows.workers[kept] = worker;
        cells[kept] = cells[begin];
      }
    }
    rows.starts[item + 1] = kept;
  }
  rows.workers.resize(kept);
  cells.resize(kept);
  if (extra == 0) return;
  answers.problems.push_back(repeated_vote_problem(extra, example, rule == "error",
                                                   std::is_floating_point_v<T>
                                                       ? "mean, most_frequent, all or latest"
                                                       : "most_frequent, all or latest"));
}

}  // namespace

void sort_within_items(AnswerRows& rows, std::vector<double>& times, Runtime& runtime) {
  RowSorter(rows, times, runtime).run();
}

void resolve_repeated_answers(Answers& answers, std::span<const double> times,
                              const Options& options, Runtime& runtime) {
  if (!answers.rows.numbers.front().empty()) {
    resolve(answers, answers.rows.numbers.front(), times, options, runtime);
  } else {
    resolve(answers, answers.rows.names.front(), times, options, runtime);
  }
}

}  // namespace crowd
