#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "core/kinds/classes/report/findings.h"
#include "core/report/html.h"

namespace crowd {

// What the page has on one group of by=, or on the whole source.
struct GroupReport {
  GroupReport(std::size_t place, ReportSubject about) : number(place), subject(std::move(about)) {}

  Html name() const;
  std::string anchor() const { return "group-" + std::to_string(number); }

  std::size_t number;  // In key order, from 1.
  ReportSubject subject;
  std::optional<Findings> findings;  // None without votes.
  Html part;                         // Empty if there was no room.
};

// By the share of doubtful items, then by flagged workers, then by agreement.
void sort_worst_first(std::span<GroupReport*> groups);

// Compares groups that come worst first. If they are few and all have a part, it puts them back in
// key order.
Html group_overview(std::span<GroupReport*> groups, std::string_view by);

}  // namespace crowd
