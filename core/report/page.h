#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/base/options.h"
#include "core/ingest/input_problem.h"
#include "core/math/agreement.h"
#include "core/report/html.h"

// What the reports of all kinds of answer share. A section that has nothing to show is empty.
namespace crowd {

constexpr OptionSpec kTitleOption = plain_option(
    "title", OptionType::text, "", "The page's heading, in place of the source's name");
constexpr OptionSpec kNamesOption =
    plain_option("names", OptionType::text, "", "A table or view of people: worker and name");
constexpr OptionSpec kItemsOption = plain_option(
    "items", OptionType::text, "", "A table or view of item, and text or link or both");

// With by=, the groups' own parts. The rest of 2 MB is for what belongs to no group.
constexpr std::size_t kMostParts = 200;
constexpr std::size_t kRoomForParts = 1'250'000;

// A self-contained page. `source_name` is the heading if title= gives none.
std::string whole_page(const Options& options, std::string_view source_name, const Html& body);
// Opens the part of the group `name`.
Html part_heading(std::string_view anchor, std::string_view by, const Html& name);
// One of the figures in a <dl class='tiles'>.
Html tile(std::string_view name, std::string_view value);

Html problems_section(std::span<const InputProblem> problems);
Html notes_section(std::span<const std::string> notes);
Html agreement_section(std::span<const Agreement> metrics);

}  // namespace crowd
