#pragma once

#include <array>
#include <bit>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "core/ingest/skipped_names.h"
#include "core/ingest/value_batch.h"
#include "core/kinds/common/answers.h"

// Rows as they arrive. Values are numbered by their exact spelling, so that the costly rules of
// equality run once per distinct value rather than once per row.
namespace crowd {

// Where a row keeps its cells, as 32-bit words: the item, the worker, each name, each number in two
// words, and perhaps the time in two more.
struct RowLayout {
  static constexpr std::size_t kItem = 0, kWorker = 1, kFirstName = 2;

  // `columns` has the source's name for each field; those without one are left out.
  RowLayout(const AnswerForm& of_form, std::vector<std::string> of_columns, bool with_time);

  std::size_t ids() const { return kFirstName + names.size(); }
  std::size_t width() const { return ids() + (2 * (numbers.size() + (has_time ? 1 : 0))); }
  // The time is number numbers.size().
  double number(const std::uint32_t* row, std::size_t at) const {
    return std::bit_cast<double>(std::array{row[ids() + (2 * at)], row[ids() + (2 * at) + 1]});
  }

  const AnswerForm& form;
  std::vector<std::string> columns;
  std::vector<std::size_t> names, numbers;  // The fields that are present.
  bool has_time;
};

// One group's rows. Blocks are never copied to grow, and are freed one by one.
using RowBlocks = std::vector<std::vector<std::uint32_t>>;

// The distinct spellings of items, of workers or of one dictionary, and the rows of each.
struct SpellingCounts {
  Interner spellings;
  std::vector<std::uint32_t> uses;
};

// Those of a source and its gold: items, workers, and then each dictionary.
using Vocabulary = std::deque<SpellingCounts>;

class RowCollector {
 public:
  // All must outlive it. Gold does not count as a use of a spelling.
  RowCollector(const RowLayout& layout, Vocabulary& vocabulary, const Options& options,
               bool is_gold, Runtime& runtime);

  // `cells` are those of layout.names and then of layout.numbers. They need only live for the call.
  void add(std::uint32_t group, const Value& item, const Value& worker, const Value* cells,
           double time = 0) {
    const std::size_t names = layout_.names.size();
    std::size_t bytes = ValueBatch::size_of(item) + ValueBatch::size_of(worker);
    for (std::size_t at = 0; at < names; ++at) bytes += ValueBatch::size_of(cells[at]);
    if (!batch_.has_room(bytes)) flush(bytes);
    const std::size_t row = batch_.rows();
    batch_.hold(RowLayout::kItem, item);
    batch_.hold(RowLayout::kWorker, worker);
    for (std::size_t at = 0; at < names; ++at) batch_.hold(RowLayout::kFirstName + at, cells[at]);
    batch_.end_row();
    double* numbers = &numbers_[row * numbers_per_row_];
    for (std::size_t at = 0; at < layout_.numbers.size(); ++at) {
      const Value& cell = cells[names + at];
      const bool is_plain = cell.is_number() && !has_missing_ && std::abs(cell.real()) <= kLargest;
      *numbers++ = is_plain ? cell.real() + 0.0 : read_number(cell, at);
    }
    if (layout_.has_time) *numbers = time;
    groups_of_rows_[row] = group;
  }

  // The rows by group. Cells that are no numbers are among the problems.
  std::deque<RowBlocks> finish(InputProblems& problems) &&;

 private:
  // Squares of such numbers can still be added up.
  static constexpr double kLargest = 1e100;

  struct Unreadable {
    std::uint64_t count = 0;
    std::vector<std::string> first_spellings;  // The least few, as an option would list them.
    std::size_t field = 0;
    OwnedValue least;

    void add(const Value& cell, std::size_t of_field);
  };

  double read_number(const Value& cell, std::size_t at);
  void flush(std::size_t next_bytes);
  void report_unreadable(InputProblems& problems) const;

  const RowLayout& layout_;
  const Options& options_;
  bool is_gold_;
  Runtime& runtime_;
  std::vector<SpellingCounts*> targets_;  // For each column of ids.
  SkippedNames missing_;
  bool has_missing_;
  ValueBatch batch_;
  std::size_t numbers_per_row_;
  std::vector<double> numbers_;
  std::vector<std::uint32_t> ids_;
  std::array<std::uint32_t, Interner::kBatch> groups_of_rows_{};
  std::deque<RowBlocks> groups_;
  std::uint64_t count_ = 0;
  Unreadable placeholders_, no_numbers_;
};

}  // namespace crowd
