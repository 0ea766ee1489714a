#include "core/kinds/marks/figures.h"

#include <algorithm>
#include <cmath>

#include "core/report/captions.h"

namespace crowd::marks {
namespace {

constexpr std::uint32_t kMostDrawnSheets = 10;
constexpr std::uint32_t kDrawnPlaces = 6;
constexpr std::size_t kMostSpansInRow = 8;
constexpr std::size_t kMostDrawnBoxes = 200;
constexpr std::size_t kMostLabelledBoxes = 40;
constexpr std::size_t kLongestDrawnLabel = 16;

std::string label_text(const MarkTable& table, const Mark& mark) {
  if (mark.label == kNoName) return {};
  return shortened(display(table.answers.dictionaries[0][mark.label]), kLongestDrawnLabel);
}

std::string position_text(double position) {
  constexpr double kThousandths = 1000;
  return display(key_of(std::round(position * kThousandths) / kThousandths));
}

auto drawn_sheets(const MarkTable& table, ItemId item) {
  const std::uint32_t first = table.sheets.at[item];
  return std::views::iota(first, first + std::min(table.sheets.count(item), kMostDrawnSheets));
}

Html sheets_left_out(const MarkTable& table, ItemId item) {
  if (table.sheets.count(item) <= kMostDrawnSheets) return Html();
  return Html(" The first ", kMostDrawnSheets, " of ", amount(table.sheets.count(item), "worker"),
              ".");
}

// The extent of the few neighbouring candidates on which most workers depart from the usual view.
Shape disputed_stretch(const MarkTable& table, ItemId item, Runtime& runtime) {
  const Candidates& candidates = table.candidates;
  const std::span<const Mark> marks = table.marks.all;
  const std::uint32_t people = table.sheets.count(item);
  std::vector<std::uint64_t> dissent{0};  // Summed up to each candidate.
  for (const std::uint32_t candidate : candidates.of_items.of(item)) {
    const auto members = candidates[candidate];
    runtime.poll(members.size());
    std::uint32_t most = people - candidates.starts.count(candidate);
    for (std::uint32_t at = 0, run = 0; at < members.size(); ++at) {
      run = at > 0 && table.matches(marks[members[at]], marks[members[at - 1]]) ? run + 1 : 1;
      most = std::max(most, run);
    }
    dissent.push_back(dissent.back() + people - most);
  }
  const std::uint32_t count = std::min(candidates.of_items.count(item), kDrawnPlaces);
  std::uint32_t best = 0;
  for (std::uint32_t at = 1; at + count < dissent.size(); ++at) {
    if (dissent[at + count] - dissent[at] > dissent[best + count] - dissent[best]) best = at;
  }
  Shape stretch = Shape::span(HUGE_VAL, -HUGE_VAL);
  for (std::uint32_t at = best; at < best + count; ++at) {
    for (const std::uint32_t member : candidates[candidates.of_items.at[item] + at]) {
      stretch.low[0] = std::min(stretch.low[0], marks[member].shape.low[0]);
      stretch.high[0] = std::max(stretch.high[0], marks[member].shape.high[0]);
    }
  }
  return count > 0 ? stretch : Shape::span(-HUGE_VAL, HUGE_VAL);
}

// Rows of spans on one axis. The edges are evenly spaced, so that a slip of one character shows as
// well in a long text as in a short one.
class SpanRows {
 public:
  SpanRows(const MarkTable& table, const Shape& stretch) : table_(table), stretch_(stretch) {}

  void add(Html name, std::span<const Mark> marks) {
    Row& row = rows_.emplace_back(Row{std::move(name), {}});
    for (const Mark& mark : marks) {
      if (!stretch_.contains(mark.shape) && iou(stretch_, mark.shape) == 0) continue;
      is_cut_ = is_cut_ || row.marks.size() == kMostSpansInRow;
      if (row.marks.size() == kMostSpansInRow) break;
      row.marks.push_back(mark);
      edges_.insert(edges_.end(), {mark.shape.low[0], mark.shape.high[0]});
    }
  }

  bool is_cut() const { return is_cut_; }

  // The last row is the consensus.
  Html draw() {
    std::ranges::sort(edges_);
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
    Html rows;
    for (const Row& row : rows_) {
      rows.add("<tr><td>", row.name, "</td><td>", bars(row.marks, &row == &rows_.back()),
               "</td></tr>");
    }
    return Html("<div class='scroll'><table class='spans'>", rows, "<tr><td></td><td>", axis(),
                "</td></tr></table></div>");
  }

 private:
  struct Row {
    Html name;
    std::vector<Mark> marks;
  };

  double percent_at(double edge) const {
    const auto place = std::ranges::lower_bound(edges_, edge) - edges_.begin();
    return 100 * (static_cast<double>(place) + 0.5) / static_cast<double>(edges_.size());
  }

  Html bars(std::span<const Mark> marks, bool is_consensus) const {
    constexpr std::size_t kLaneHeight = 20;
    std::vector<double> lane_ends{-HUGE_VAL};
    Html bars;
    for (const Mark& mark : marks) {
      const double start = mark.shape.low[0];
      const double end = mark.shape.high[0];
      const auto lane = static_cast<std::size_t>(
          std::ranges::find_if(lane_ends, [&](double taken) { return taken <= start; }) -
          lane_ends.begin());
      (lane < lane_ends.size() ? lane_ends[lane] : lane_ends.emplace_back()) = end;
      const std::string label = label_text(table_, mark);
      bars.add("<svg x='", percent_at(start), "%' y='", lane * kLaneHeight, "' width='",
               std::max(percent_at(end) - percent_at(start) - 0.3, 0.3), "%' height='18'><title>",
               position_text(start), "–", position_text(end), " ", label,
               "</title><rect width='100%' height='18' rx='3' fill='", colour(mark.label),
               "'/><text x='4' y='13'>", label, "</text></svg>");
    }
    return Html("<svg", is_consensus ? Html(" class='kept'") : Html(), " height='",
                lane_ends.size() * kLaneHeight, "'>", bars, "</svg>");
  }

  Html axis() const {
    constexpr std::size_t kMostTicks = 20;
    Html ticks;
    for (std::size_t at = 0; at < edges_.size(); at += 1 + (edges_.size() / kMostTicks)) {
      ticks.add("<text x='", percent_at(edges_[at]), "%' y='11'>", position_text(edges_[at]),
                "</text>");
    }
    return Html("<svg class='ticks' height='16'>", ticks, "</svg>");
  }

  const MarkTable& table_;
  Shape stretch_;
  std::vector<Row> rows_;
  std::vector<double> edges_;
  bool is_cut_ = false;
};

// Fits the boxes' own extent into the picture, since the image's size is unknown.
class BoxFrame {
 public:
  static constexpr double kWidth = 480;
  static constexpr double kHeight = 320;

  explicit BoxFrame(std::span<const std::span<const Mark>> lists) {
    constexpr double kMargin = 16;
    Shape all{{HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL}};
    for (const Mark& mark : lists | std::views::join) {
      for (const std::size_t axis : {0U, 1U}) {
        all.low[axis] = std::min(all.low[axis], mark.shape.low[axis]);
        all.high[axis] = std::max(all.high[axis], mark.shape.high[axis]);
      }
    }
    const double unit =
        std::max(all.size(0) / (kWidth - (2 * kMargin)), all.size(1) / (kHeight - (2 * kMargin)));
    unit_ = unit > 0 ? unit : 1;
    middle_ = {(all.low[0] + all.high[0]) / 2, (all.low[1] + all.high[1]) / 2};
  }

  double left(const Shape& shape) const {
    return (kWidth / 2) + ((shape.low[0] - middle_[0]) / unit_);
  }
  double top(const Shape& shape) const {
    return (kHeight / 2) + ((shape.low[1] - middle_[1]) / unit_);
  }
  Html outline(const Shape& shape, std::string_view title) const {
    return Html("<rect x='", left(shape), "' y='", top(shape), "' width='",
                std::max(shape.size(0) / unit_, 1.0), "' height='",
                std::max(shape.size(1) / unit_, 1.0), "'><title>", title, "</title></rect>");
  }

 private:
  double unit_;
  std::array<double, 2> middle_{};
};

}  // namespace

std::string_view colour(std::uint32_t id) {
  static constexpr auto kColours =
      std::to_array<std::string_view>({"#2f72cf", "#d2600f", "#1f8f55", "#b8429c", "#0f8b99",
                                       "#c9383f", "#7a5cd6", "#8f7d0a", "#9a6248", "#64748b"});
  return kColours[id == kNoName ? kColours.size() - 1 : id % kColours.size()];
}

Html swatch(std::uint32_t id) {
  return Html("<svg width='10' height='10'><rect width='10' height='10' rx='2' fill='", colour(id),
              "'/></svg> ");
}

Html span_rows(const MarkTable& table, const Estimate& estimate, ItemId item,
               const ReportNames& names, Runtime& runtime) {
  SpanRows rows(table, disputed_stretch(table, item, runtime));
  for (const std::uint32_t sheet : drawn_sheets(table, item)) {
    rows.add(names.worker(table.sheet_workers[sheet]), table.marks[sheet]);
  }
  const bool is_gold = estimate.is_pinned && table.has_gold(item);
  rows.add(is_gold ? Html("<b>Gold</b>") : Html("<b>Consensus</b>"), estimate.marks[item]);
  Html remarks;
  if (table.candidates.of_items.count(item) > kDrawnPlaces)
    remarks.add("Its most disputed stretch.");
  if (rows.is_cut()) remarks.add(" The first ", kMostSpansInRow, " spans of a row.");
  return Html(rows.draw(), "<small>", remarks, sheets_left_out(table, item), "</small>");
}

Html box_overlay(const MarkTable& table, const Estimate& estimate, ItemId item,
                 const ReportNames& names) {
  std::vector<std::span<const Mark>> lists;
  for (const std::uint32_t sheet : drawn_sheets(table, item)) lists.push_back(table.marks[sheet]);
  lists.push_back(estimate.marks[item]);
  // A crowded image is cut off at one place for everyone.
  std::vector<double> lefts;
  for (const Mark& mark : lists | std::views::join) lefts.push_back(mark.shape.low[0]);
  const bool is_cut = lefts.size() > kMostDrawnBoxes;
  if (is_cut) {
    std::ranges::nth_element(lefts, lefts.begin() + kMostDrawnBoxes);
    const double cut = lefts[kMostDrawnBoxes];
    for (auto& list : lists) {
      const auto before =
          std::ranges::count_if(list, [&](const Mark& mark) { return mark.shape.low[0] < cut; });
      list = list.first(static_cast<std::size_t>(before));
    }
  }
  const BoxFrame frame(lists);
  Html shapes("<g class='kept'>");
  Html labels;
  for (const Mark& mark : lists.back()) {
    const std::string label = label_text(table, mark);
    shapes.add(frame.outline(mark.shape, label));
    if (table.answers.dictionaries[0].size() < 2 || lists.back().size() > kMostLabelledBoxes)
      continue;
    labels.add("<text x='", frame.left(mark.shape), "' y='", frame.top(mark.shape) - 4, "'>", label,
               "</text>");
  }
  Html legend;
  for (std::uint32_t at = 0; at + 1 < lists.size(); ++at) {
    const std::uint32_t sheet = table.sheets.at[item] + at;
    shapes.add("</g><g stroke='", colour(at), "'>");
    for (const Mark& mark : lists[at])
      shapes.add(frame.outline(mark.shape, label_text(table, mark)));
    legend.add("<span class='vote'>", swatch(at), names.worker(table.sheet_workers[sheet]), " (",
               with_commas(table.marks[sheet].size()), ")</span> ");
  }
  return Html(
      "<svg class='boxes' role='img' aria-label='Boxes of the workers and the consensus' "
      "viewBox='0 0 ",
      BoxFrame::kWidth, " ", BoxFrame::kHeight, "'>", shapes, "</g>", labels, "</svg><small>",
      legend, is_cut ? Html("The leftmost boxes only.") : Html(), sheets_left_out(table, item),
      "</small>");
}

}  // namespace crowd::marks
