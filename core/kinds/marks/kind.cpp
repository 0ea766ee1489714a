// The kinds spans and boxes.

#include "core/kinds/common/kind_of.h"
#include "core/kinds/common/overlap_problems.h"
#include "core/kinds/marks/fields.h"
#include "core/kinds/marks/quality.h"
#include "core/kinds/marks/reading.h"
#include "core/kinds/marks/report.h"

namespace crowd::marks {
namespace {

class MarkConsensus final : public Consensus {
 public:
  MarkConsensus(const MarkTable& table, Estimate estimate)
      : table_(table), estimate_(std::move(estimate)) {
    iterations = estimate_.rounds;
    notes = estimate_.notes;
  }

  std::unique_ptr<Rows> rows(const Options& /*options*/, Runtime& /*runtime*/) const override {
    return computed_rows(estimate_.support.size(),
                         [this](std::size_t row, std::size_t column) { return cell(row, column); });
  }
  std::vector<WorkerRecord> workers(Runtime& runtime) const override {
    return worker_records(table_, estimate_, runtime);
  }
  std::vector<Measure> measures(Runtime& runtime) const override {
    return worker_measures(table_, estimate_, runtime);
  }
  GoldScore score(Runtime& runtime) const override {
    return score_against_gold(table_, estimate_, runtime);
  }
  std::vector<ItemId> disputed_items(Runtime& runtime) const override {
    return most_disputed_items(table_, estimate_, runtime);
  }
  Html sections(std::span<const ItemId> disputed, const ReportNames& names,
                const Options& /*options*/, Runtime& runtime) const override {
    return report_sections(table_, estimate_, disputed, names, runtime);
  }

 private:
  // key_of turns whole numbers into integers.
  Value cell(std::size_t row, std::size_t column) const {
    const Mark& mark = estimate_.marks.all[row];
    const Support& support = estimate_.support[row];
    if (column == 0) return table_.answers.items[support.item];
    const std::size_t label_column = table_.is_boxes ? 5 : 3;
    if (column < label_column) {
      if (!table_.is_boxes) return key_of(column == 1 ? mark.shape.low[0] : mark.shape.high[0]);
      return key_of(column < 3 ? mark.shape.low[column - 1] : support.size[column - 3]);
    }
    switch (column - label_column) {
      case 0:
        return mark.label == kNoName ? Value() : table_.answers.dictionaries[0][mark.label];
      case 1:
        return support.confidence;
      case 2:
        return table_.sheets.count(support.item);
      default:
        return support.agreeing;
    }
  }

  const MarkTable& table_;
  Estimate estimate_;
};

class MarkPanel final : public Panel {
 public:
  explicit MarkPanel(MarkTable table) : table_(std::move(table)) {
    votes = table_.marks.all.size() + table_.empty_sheets;
    if (const std::size_t labels = table_.answers.dictionaries[0].size(); labels > 0)
      classes = labels;
  }

  std::unique_ptr<Consensus> fit(const Options& options, bool pins_gold,
                                 Runtime& runtime) const override {
    return std::make_unique<MarkConsensus>(table_,
                                           estimate_marks(table_, options, pins_gold, runtime));
  }
  std::vector<Agreement> agreement(const Options& options, Runtime& runtime) const override {
    return sheet_agreement(table_, static_cast<std::uint64_t>(options.integer("seed")), runtime);
  }

 private:
  MarkTable table_;
};

template <bool kIsBoxes>
std::unique_ptr<Panel> prepare_marks(Answers& answers, const Options& options, Runtime& runtime) {
  MarkTable table(answers, kIsBoxes);
  if (!read_marks(table, options, answers.problems, runtime)) return nullptr;
  auto panel = std::make_unique<MarkPanel>(std::move(table));
  check_overlap(answers, panel->votes);
  return panel;
}

constexpr std::array kMarkMethods = {
    MethodInfo{
        "auto",
        "Groups overlapping marks, and learns who misses, invents, mislabels and misplaces them",
        "after Dawid & Skene 1979, and Braylan & Lease 2021",
        {}},
    MethodInfo{"majority", "What half of an item's workers or more marked", "", {}},
};

constexpr std::array kSpanOptions = {
    choice_option("nested", "auto", "auto|on|off",
                  "Whether spans of the result may overlap; auto is where workers' own spans do"),
    real_option(
        "min_iou", "", 0.01, 1,
        "The overlap from which two spans agree: 1 if all edges are whole numbers, else 0.5"),
};
constexpr std::array kBoxOptions = {
    real_option("min_iou", "0.5", 0.01, 1, "The overlap from which two boxes agree"),
};

constexpr auto kSpanColumns = std::to_array<ColumnSpec>({
    {"item", ColumnKind::item},
    {"start"},
    {"end"},
    {"label", ColumnKind::label},
    {"confidence"},
    {"votes"},
    {"agreeing"},
});
constexpr auto kBoxColumns = std::to_array<ColumnSpec>({
    {"item", ColumnKind::item},
    {"x"},
    {"y"},
    {"width"},
    {"height"},
    {"label", ColumnKind::label},
    {"confidence"},
    {"votes"},
    {"agreeing"},
});

constexpr Relation kSpanRelation = consensus_relation("crowd_spans", kSpanColumns);
constexpr Relation kBoxRelation = consensus_relation("crowd_boxes", kBoxColumns);
constexpr std::array kSpanRelations = {&kSpanRelation, &kDistanceAgreement};
constexpr std::array kBoxRelations = {&kBoxRelation, &kDistanceAgreement};
constexpr std::array kSpanForms = {
    AnswerForm{.fields = kSpanFields, .item_column = {"item", kTextNames}}};
constexpr std::array kBoxForms = {
    AnswerForm{.fields = kBoxFields, .item_column = {"item", kImageNames}}};

constexpr AnswerKind kSpanKind{.name = "spans",
                               .form = kSpanForms[0],
                               .gold_forms = kSpanForms,
                               .options = kSpanOptions,
                               .methods = kMarkMethods,
                               .relations = kSpanRelations,
                               .prepare = prepare_marks<false>};
constexpr AnswerKind kBoxKind{.name = "boxes",
                              .form = kBoxForms[0],
                              .gold_forms = kBoxForms,
                              .options = kBoxOptions,
                              .methods = kMarkMethods,
                              .relations = kBoxRelations,
                              .prepare = prepare_marks<true>};

// Each of a box's columns is optional, but it takes four. Fewer would claim any table with an x.
constexpr Kind box_kind() {
  Kind kind = kind_of<kBoxKind>();
  kind.count_own_columns = [](std::span<const std::string> names) {
    const std::size_t own = count_own_columns(kBoxKind, names);
    return own >= 4 ? own : 0;
  };
  return kind;
}

}  // namespace
}  // namespace crowd::marks

namespace crowd::spans_kind {
extern constinit const Kind kind = kind_of<marks::kSpanKind>();
}

namespace crowd::boxes_kind {
extern constinit const Kind kind = marks::box_kind();
}
