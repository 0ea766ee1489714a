#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/ingest/column_names.h"

namespace crowd {

[[noreturn]] inline void refuse_column(std::string_view problem, std::string example,
                                       std::string advice) {
  throw ProblemError({problem, Severity::error, 1, std::move(example), std::move(advice)});
}

// Assigns a source's columns to roles, each column once. Every take_ function returns the source's
// own name for the column, or nothing if none fits, and throws if several do.
class ColumnFinder {
 public:
  using Names = std::vector<std::string>;

  ColumnFinder(std::string title, const Names& names)
      : title_(std::move(title)), all_(names), free_(names) {}

  // Those that no role has taken yet.
  const Names& names() const { return free_; }
  std::string overview() const { return concat("its columns are ", listed(all_)); }

  // The column that the user means by `name`, free or not; empty if there is none.
  std::string lookup(std::string_view name) const {
    auto found = std::ranges::find(all_, ascii_lower(name), ascii_lower);
    if (found == all_.end()) found = std::ranges::find(all_, plain_name(name), plain_name);
    return found != all_.end() && !name.empty() ? *found : "";
  }

  std::string take(std::string column) {
    std::erase(free_, column);
    return column;
  }

  std::string take_named(std::string_view option, std::string_view name) {
    if (name.empty()) return {};
    const std::string column = lookup(name);
    if (!column.empty()) return take(column);
    refuse_column("unknown_column", std::string(name),
                  concat("option ", option, " names ", quote(name), ", which is no column of ",
                         title_, "; ", overview()));
  }

  template <class Matches>
  std::string take_only(const SourceColumn& role, const Matches& matches) {
    Names candidates;
    std::ranges::copy_if(free_, std::back_inserter(candidates), matches);
    if (candidates.size() < 2) return candidates.empty() ? "" : take(candidates.front());
    refuse_column("ambiguous_column", listed(candidates),
                  concat("several columns of ", title_, " could be the ", role.name, ": ",
                         listed(candidates), "; choose one, as in ", role.name, "=",
                         quote_name(candidates.front()), " (", overview(), ")"));
  }

  std::string take_usual(const SourceColumn& role) {
    std::string column =
        take_only(role, [&](const std::string& name) { return plain_name(name) == role.name; });
    if (!column.empty()) return column;
    return take_only(role, [&](const std::string& name) { return is_usual_name(role, name); });
  }

  std::string take_called(const SourceColumn& role,
                          std::initializer_list<std::string_view> plain_names) {
    return take_only(role, [&](const std::string& name) {
      return std::ranges::find(plain_names, plain_name(name)) != plain_names.end();
    });
  }

  std::string take_first() { return free_.empty() ? "" : take(free_.front()); }

 private:
  static std::string listed(const Names& names) {
    constexpr std::size_t kMostListed = 60;
    Names quoted;
    for (const std::string& name : names) {
      if (quoted.size() < kMostListed) quoted.push_back(quote(name));
    }
    return join(quoted) + (names.size() > kMostListed ? ", ..." : "");
  }

  std::string title_;
  Names all_;
  Names free_;
};

}  // namespace crowd
