#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/value.h"
#include "core/ingest/input_problem.h"

namespace crowd {

enum class Role : std::uint8_t { item, worker, label };
constexpr std::array<Role, 3> kRoles = {Role::item, Role::worker, Role::label};

// Also the name of the role's option.
std::string_view role_name(Role role);
// Without case, spaces, underscores and a byte order mark.
std::string plain_name(std::string_view column);
// The role that a column of this name usually has, such as worker for "Annotator ID".
std::optional<Role> usual_role(std::string_view column);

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
  // The same for a row of a wide sheet, whose label under workers[i] is label_at(i).
  template <class LabelAt>
  bool skip_wide(const Value& item, std::span<const std::string> workers, const LabelAt& label_at) {
    if (!may_be_name(item) || plain_name(item.bytes()) != names_[0]) return false;
    std::vector<std::string> cells;
    for (std::size_t at = 0; at < workers.size(); ++at) {
      const Value label = label_at(at);
      if (!label.is_text()) return false;
      cells.emplace_back(label.bytes());
    }
    return check_wide(cells, workers);
  }
  std::uint64_t count() const { return count_; }
  void report(InputProblems& problems) const;

  // Nearly every vote fails this.
  bool may_be_name(const Value& value) const {
    if (!value.is_text() || value.bytes().empty() || value.bytes().size() > longest_) return false;
    return names_end_in_digits_ || value.bytes().back() > '9' || value.bytes().back() < '0';
  }

 private:
  bool check_wide(std::span<const std::string> cells, std::span<const std::string> workers);
  bool check(const std::array<std::string_view, 3>& cells);

  std::array<std::string, 3> names_;
  std::size_t longest_ = 24;
  bool names_end_in_digits_ = false;
  std::uint64_t count_ = 0;
  std::string reordered_;
};

}  // namespace crowd
