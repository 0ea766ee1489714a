#include "core/kinds/classes/misreadings/other_kinds.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/ingest/column_names.h"

namespace crowd {
namespace {

struct KindSign {
  std::array<std::string_view, 4> columns;  // All must be there, as plain names.
  std::string_view kind;
  std::string_view relation;
};

// The first that fits is meant. A sign of one column counts only where there is no label.
constexpr auto kKindSigns = std::to_array<KindSign>({
    {{"x", "y", "width", "height"}, "boxes", "crowd_boxes"},
    {{"xmin", "ymin", "xmax", "ymax"}, "boxes", "crowd_boxes"},
    {{"left", "top", "right", "bottom"}, "boxes", "crowd_boxes"},
    {{"left", "right"}, "comparisons", "crowd_ranking"},
    {{"modela", "modelb"}, "comparisons", "crowd_ranking"},
    {{"start", "end"}, "spans", "crowd_spans"},
    {{"startoffset", "endoffset"}, "spans", "crowd_spans"},
    {{"winner"}, "comparisons", "crowd_ranking"},
    {{"value"}, "ratings", "crowd_ratings"},
    {{"score"}, "ratings", "crowd_ratings"},
    {{"stars"}, "ratings", "crowd_ratings"},
    {{"tag"}, "tags", "crowd_tags"},
    {{"tags"}, "tags", "crowd_tags"},
    {{"transcript"}, "text", "crowd_text"},
    {{"text"}, "text", "crowd_text"},
});

const KindSign* find_sign(std::span<const std::string> columns, bool has_label) {
  const auto is_there = [&](std::string_view name) {
    return name.empty() || std::ranges::count(columns, name, plain_name) > 0;
  };
  const auto found = std::ranges::find_if(kKindSigns, [&](const KindSign& sign) {
    return !(has_label && sign.columns[1].empty()) && std::ranges::all_of(sign.columns, is_there);
  });
  return found != kKindSigns.end() ? &*found : nullptr;
}

// Whether most of the first labels name one of the two sides, or what stands there.
bool labels_name_sides(SourceTable& source, const std::string& label, const KindSign& sign) {
  constexpr auto kSides =
      std::to_array<std::string_view>({"left", "right", "a", "b", "modela", "modelb", "tie"});
  const std::vector<std::string> names = source.column_names();
  const std::vector<ValueList> rows = source.first_rows(100);
  const auto names_a_side = [&](const ValueList& row) {
    const auto cell = [&](std::string_view name) {
      return row[std::ranges::find(names, name, plain_name) - names.begin()];
    };
    const Value own = cell(plain_name(label));
    return own == cell(sign.columns[0]) || own == cell(sign.columns[1]) ||
           (own.is_text() && std::ranges::count(kSides, plain_name(own.bytes())) > 0);
  };
  return 2 * std::ranges::count_if(rows, names_a_side) > std::ssize(rows);
}

}  // namespace

std::string suggest_other_kind(std::span<const std::string> unused, bool has_label) {
  const KindSign* const sign = find_sign(unused, has_label);
  if (sign == nullptr) return {};
  return concat("If it holds ", sign->kind, ", use ", sign->relation, ", or pass kind=", sign->kind,
                '.');
}

std::optional<InputProblem> doubt_other_kind(SourceTable& source, const VoteColumns& columns,
                                             bool has_repeats) {
  const KindSign* const sign = find_sign(source.column_names(), true);
  if (sign == nullptr ||
      !(sign->kind == "comparisons" ? labels_name_sides(source, columns.label, *sign)
                                    : has_repeats)) {
    return std::nullopt;
  }
  return misreading("other_kind", 1, std::string(sign->kind),
                    concat("the columns look like those of ", sign->kind,
                           ", but only the label is ", "read, as one class for each item; use ",
                           sign->relation, ", or pass kind=", sign->kind,
                           "; to confirm classes, name the label with label=COLUMN"));
}

}  // namespace crowd
