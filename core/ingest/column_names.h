#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/value_list.h"
#include "core/engine/kind.h"
#include "core/ingest/input_problem.h"

namespace crowd {

inline constexpr auto kItemSynonyms =
    std::to_array<std::string_view>({"task", "example", "record", "question"});
inline constexpr auto kWorkerSynonyms = std::to_array<std::string_view>(
    {"annotator", "rater", "judge", "coder", "labeler", "performer", "user"});
inline constexpr auto kLabelSynonyms =
    std::to_array<std::string_view>({"answer", "response", "rating", "class", "category"});

inline constexpr SourceColumn kItemColumn{"item", kItemSynonyms};
inline constexpr SourceColumn kWorkerColumn{"worker", kWorkerSynonyms};
inline constexpr SourceColumn kLabelColumn{"label", kLabelSynonyms};
inline constexpr std::array kVoteColumns = {kItemColumn, kWorkerColumn, kLabelColumn};

// "name", safe to splice into SQL.
std::string quote_name(std::string_view name);
// 'text', whole, where quote() shortens it for a message.
std::string sql_literal(std::string_view text);
// The values of a list option, `given` and then `added`, as the user would write them.
std::string option_list(const ValueList& given, std::span<const Value> added);
// Without case, spaces, underscores and a byte order mark.
std::string plain_name(std::string_view column);
// Whether `name` is a usual one for that column, as "Annotator ID" is for the worker.
bool is_usual_name(const SourceColumn& column, std::string_view name);
// The place in kVoteColumns of the column for which `name` is usual.
std::optional<std::size_t> usual_role(std::string_view name);

// Finds the header rows that joining files, or importing twice, leaves among the votes.
class HeaderRows {
 public:
  // The source's own names for the three columns, where it has any.
  explicit HeaderRows(const std::array<std::string, 3>& columns = {});

  // Whether the row is a header; if so it is counted.
  bool skip(const Value& item, const Value& worker, const Value& label) {
    return may_be_name(item) && may_be_name(label) && may_be_name(worker) &&
           check({item.bytes(), worker.bytes(), label.bytes()});
  }
  // The same for a row of a sheet, whose first cells stand under `names`.
  bool skip_wide(const Value& id, std::span<const std::string> names, std::span<const Value> row) {
    return may_be_name(id) && plain_name(id.bytes()) == names_[0] && check_wide(names, row);
  }
  std::uint64_t count() const { return count_; }
  void report(InputProblems& problems) const;

  // A quick test that nearly every vote fails: whether the value could be a column's name.
  bool may_be_name(const Value& value) const {
    if (!value.is_text() || value.bytes().empty() || value.bytes().size() > longest_) return false;
    return names_end_in_digits_ || value.bytes().back() > '9' || value.bytes().back() < '0';
  }

 private:
  bool check_wide(std::span<const std::string> names, std::span<const Value> row);
  bool check(const std::array<std::string_view, 3>& cells);

  std::array<std::string, 3> names_;
  std::size_t longest_ = 24;
  bool names_end_in_digits_ = false;
  std::uint64_t count_ = 0;
  std::string reordered_;
};

}  // namespace crowd
