#include "core/ingest/column_names.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace crowd {
namespace {

std::string enclosed(std::string_view text, char mark) {
  std::string out(1, mark);
  for (const char c : text) out.append(c == mark ? 2 : 1, c);
  return out + mark;
}

}  // namespace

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

bool is_usual_name(const SourceColumn& column, std::string_view name) {
  std::string plain = plain_name(name);
  if (plain.ends_with("id")) plain.resize(plain.size() - 2);
  return plain == column.name || std::ranges::count(column.synonyms, plain) > 0;
}

std::optional<std::size_t> usual_role(std::string_view name) {
  for (std::size_t role = 0; role < kVoteColumns.size(); ++role) {
    if (is_usual_name(kVoteColumns[role], name)) return role;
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
  constexpr std::array<std::size_t, 3> kRoles = {0, 1, 2};
  std::array<std::size_t, 3> roles{};
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const std::string name = plain_name(cells[at]);
    const auto own = std::ranges::find(names_, name);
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

bool HeaderRows::check_wide(std::span<const std::string> names, std::span<const Value> row) {
  std::vector<std::string> cells;
  for (const Value& cell : row.first(names.size())) {
    if (!cell.is_text()) return false;
    cells.emplace_back(cell.bytes());
  }
  if (!std::ranges::is_permutation(cells, names, {}, plain_name, plain_name)) return false;
  if (!std::ranges::equal(cells, names, {}, plain_name, plain_name)) {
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

std::string option_list(const ValueList& given, std::span<const Value> added) {
  std::vector<std::string> words;
  const auto add = [&](const Value& value) {
    words.push_back(value.is_text() ? quote_name(trim(value.bytes())) : describe(value));
  };
  for (std::size_t at = 0; at < given.size(); ++at) add(given[at]);
  for (const Value& value : added) add(value);
  return concat('[', join(words), ']');
}

std::string quote_name(std::string_view name) { return enclosed(name, '"'); }
std::string sql_literal(std::string_view text) { return enclosed(text, '\''); }

}  // namespace crowd
