#include "core/ingest/column_names.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace crowd {
namespace {

constexpr std::array<std::pair<std::string_view, Role>, 19> kUsualNames = {{
    {"item", Role::item},        {"task", Role::item},      {"example", Role::item},
    {"record", Role::item},      {"question", Role::item},  {"worker", Role::worker},
    {"annotator", Role::worker}, {"rater", Role::worker},   {"judge", Role::worker},
    {"coder", Role::worker},     {"labeler", Role::worker}, {"performer", Role::worker},
    {"user", Role::worker},      {"label", Role::label},    {"answer", Role::label},
    {"response", Role::label},   {"rating", Role::label},   {"class", Role::label},
    {"category", Role::label},
}};

}  // namespace

std::string_view role_name(Role role) {
  constexpr std::array<std::string_view, 3> kNames = {"item", "worker", "label"};
  return kNames[static_cast<std::size_t>(role)];
}

std::string plain_name(std::string_view column) {
  std::string name = ascii_lower(trim(column));
  for (std::size_t at = name.find("\xC2\xA0"); at != std::string::npos;
       at = name.find("\xC2\xA0")) {
    name.erase(at, 2);
  }
  // The shell leaves the quotes on a header that follows a byte order mark.
  std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '"'; });
  return name;
}

std::optional<Role> usual_role(std::string_view column) {
  std::string name = plain_name(column);
  if (name.ends_with("id")) name.resize(name.size() - 2);
  for (const auto& [usual, role] : kUsualNames) {
    if (usual == name) return role;
  }
  return std::nullopt;
}

HeaderRows::HeaderRows(const std::array<std::string, 3>& columns) {
  for (std::size_t at = 0; at < columns.size(); ++at) {
    names_[at] = plain_name(columns[at]);
    longest_ = std::max(longest_, columns[at].size() + 8);
    if (!names_[at].empty() && names_[at].back() <= '9') names_end_in_digits_ = true;
  }
}

bool HeaderRows::check(const std::array<std::string_view, 3>& cells) {
  std::array<Role, 3> roles{};
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const std::string name = plain_name(cells[at]);
    const auto* const own = std::ranges::find(names_, name);
    const auto role = own != names_.end() ? kRoles[own - names_.begin()] : usual_role(name);
    if (!role || name.empty()) return false;
    roles[at] = *role;
  }
  if (!std::ranges::is_permutation(roles, kRoles)) return false;
  if (roles != kRoles) {
    reordered_ =
        std::max(reordered_, concat(quote(cells[0]), ", ", quote(cells[1]), ", ", quote(cells[2])));
  }
  ++count_;
  return true;
}

bool HeaderRows::check_wide(std::span<const std::string> cells,
                            std::span<const std::string> workers) {
  if (!std::ranges::is_permutation(cells, workers, {}, plain_name, plain_name)) return false;
  if (!std::ranges::equal(cells, workers, {}, plain_name, plain_name)) {
    reordered_ = std::max(reordered_, quote(join(cells)));
  }
  ++count_;
  return true;
}

void HeaderRows::report(InputProblems& problems) const {
  if (count_ == 0) return;
  problems.push_back({"header_row", Severity::warning, count_, "",
                      "header rows among the votes are skipped; import further files with "
                      ".import --csv --skip 1"});
  if (reordered_.empty()) return;
  problems.push_back({"header_order", Severity::error, 1, reordered_,
                      concat("a header among the votes (", reordered_, ") has its columns in ",
                             "another order, so the rows of that file are swapped; import each ",
                             "file into its own table and join them with UNION ALL")});
}

}  // namespace crowd
