#include <algorithm>
#include <map>

#include "core/kinds/marks/matching.h"
#include "core/kinds/marks/quality.h"
#include "core/math/calibration.h"
#include "core/math/clustered_share.h"

namespace crowd::marks {
namespace {

// The sums of an F1.
struct Overlap {
  double both = 0;
  double found = 0;
  double known = 0;

  double f1() const { return found + known > 0 ? 2 * both / (found + known) : 1; }
};

// Adds the lengths that the two lists cover, and cover with the same label.
void add_positions(std::span<const Mark> found, std::span<const Mark> known, bool by_label,
                   Overlap& sums) {
  struct Edge {
    NameId label;
    double at;
    std::size_t list;
    int step;
  };
  std::vector<Edge> edges;
  for (const std::size_t list : {0U, 1U}) {
    for (const Mark& mark : list == 0 ? found : known) {
      edges.push_back({by_label ? mark.label : 0, mark.shape.low[0], list, 1});
      edges.push_back({by_label ? mark.label : 0, mark.shape.high[0], list, -1});
    }
  }
  std::ranges::sort(edges, {}, [](const Edge& edge) { return std::pair(edge.label, edge.at); });
  std::array<int, 2> open{};
  for (std::size_t at = 0; at + 1 < edges.size(); ++at) {
    open[edges[at].list] += edges[at].step;
    const double length = edges[at + 1].at - edges[at].at;
    sums.found += open[0] > 0 ? length : 0;
    sums.known += open[1] > 0 ? length : 0;
    sums.both += open[0] > 0 && open[1] > 0 ? length : 0;
  }
}

// How many of the thresholds 0.50, 0.55 ... 0.95 it reaches, as a share.
double share_of_thresholds(double overlap) {
  int reached = 0;
  for (int percent = 50; percent < 100; percent += 5) reached += overlap >= percent / 100.0 ? 1 : 0;
  return reached / 10.0;
}

}  // namespace

GoldScore score_against_gold(const MarkTable& table, const Estimate& estimate, Runtime& runtime) {
  const bool by_label = table.gold_has_labels;
  GoldScore score;
  Matcher matcher(runtime);
  ClusteredShare f1;
  Overlap marks;
  Overlap finer;  // By position for spans, and over thresholds for boxes.
  std::map<NameId, Overlap> labels;
  std::vector<std::pair<double, double>> outcomes;
  for (ItemId item = 0; item < table.items(); ++item) {
    if (!table.has_gold(item)) continue;
    ++score.gold_items;
    const auto found = estimate.marks[item];
    const auto known = table.gold[item];
    runtime.poll(64 * (found.size() + known.size()));
    const auto sums_of = [&](const Mark& mark) -> Overlap& {
      return labels[by_label ? mark.label : 0];
    };
    const std::size_t first = outcomes.size();
    for (const std::uint32_t at : estimate.marks.starts.of(item)) {
      outcomes.emplace_back(estimate.support[at].confidence, 0);
      ++sums_of(estimate.marks.all[at]).found;
    }
    for (const Mark& mark : known) ++sums_of(mark).known;
    double right = 0;
    for (const Match& pair : matcher.match(found, known, std::min(table.min_iou, 0.5), by_label)) {
      if (table.is_boxes) finer.both += share_of_thresholds(pair.iou);
      if (pair.iou < table.min_iou) continue;
      ++right;
      ++sums_of(known[pair.second]).both;
      outcomes[first + pair.first].second = 1;
    }
    if (!table.is_boxes) add_positions(found, known, by_label, finer);
    marks.both += right;
    marks.found += static_cast<double>(found.size());
    marks.known += static_cast<double>(known.size());
    f1.add(right, static_cast<double>(found.size() + known.size()) / 2);
  }
  score.accuracy = marks.f1();
  if (!f1.empty()) {
    score.accuracy_low = f1.low();
    score.accuracy_high = f1.high();
    double sum = 0;
    for (const auto& [label, sums] : labels) sum += sums.f1();
    score.macro_f1 = sum / static_cast<double>(labels.size());
  }
  if (!outcomes.empty()) score.ece = calibration_error(bins_by_rank(std::move(outcomes)));

  std::vector<std::string> notes{
      concat("accuracy is the F1 of ", table.nouns(),
             table.is_exact() ? " that match exactly" : concat(" at an IoU of ", table.min_iou))};
  const auto note = [&](std::string_view name, double value) {
    notes.push_back(concat(name, ' ', format_fixed(value, 3)));
  };
  if (marks.found > 0) note("precision", marks.both / marks.found);
  if (marks.known > 0) note("recall", marks.both / marks.known);
  if (table.is_boxes) finer = {finer.both, marks.found, marks.known};
  note(table.is_boxes ? "f1_50_to_95" : "f1_by_position", finer.f1());
  score.notes = join(notes, "; ");
  return score;
}

}  // namespace crowd::marks
