#include <array>

#include "core/kinds/common/kind_of.h"
#include "core/kinds/common/options.h"
#include "core/kinds/tags/listing.h"
#include "core/kinds/tags/quality.h"
#include "core/kinds/tags/report.h"

namespace crowd::tags {
namespace {

constexpr std::array kPooledOptions = {
    max_iter_option("200"),
    tol_option("1e-3", "Stop when a round moves less probability than this per ticked pair"),
};
constexpr std::array kYesOrNoOptions = {
    max_iter_option(""),
    tol_option("", "As for this method on classes"),
};

constexpr auto kMethods = std::to_array<MethodInfo>({
    {"auto", "The default: each worker's recall and stray ticks, pooled over the tags",
     "This project, after Dawid and Skene 1979", kPooledOptions},
    {"majority", "A tag is present if more than half of the item's voters ticked it", "", {}},
    {"per_tag", "The default method of classes, with each tag as a yes-or-no question",
     "This project", kYesOrNoOptions},
    {"dawid_skene", "Confusion matrices, with each tag as a yes-or-no question",
     "Dawid and Skene 1979", kYesOrNoOptions},
    {"one_coin", "One accuracy for a worker, with each tag as a yes-or-no question",
     "Dawid and Skene 1979", kYesOrNoOptions},
    {"mace", "Workers who know or guess, with each tag as a yes-or-no question",
     "Hovy, Berg-Kirkpatrick, Vaswani and Hovy 2013", kYesOrNoOptions},
    {"bwa", "A Bayesian weighted average, with each tag as a yes-or-no question",
     "Li, Rubinstein and Cohn 2019", kYesOrNoOptions},
});

TagEstimates estimate_tags(const Ticks& ticks, const Options& options, bool pins_gold,
                           Runtime& runtime) {
  const std::string_view method = options.text("method");
  if (method == "auto") return fit_pooled(ticks, options, pins_gold, runtime);
  if (method == "majority") return tick_shares(ticks, runtime);
  return fit_yes_or_no(ticks, method == "per_tag" ? "auto" : method,
                       options.only(kYesOrNoOptions).set("seed", options.text("seed")), pins_gold,
                       runtime);
}

class TagConsensus final : public Consensus {
 public:
  explicit TagConsensus(TagFit fit) : fit_(std::move(fit)) {
    iterations = fit_.estimates.iterations;
    converged = fit_.estimates.converged;
    notes = fit_.estimates.notes;
  }

  std::unique_ptr<Rows> rows(const Options& options, Runtime& runtime) const override {
    return tag_rows(fit_, options, runtime);
  }
  std::vector<WorkerRecord> workers(Runtime& runtime) const override {
    return assess_taggers(fit_, runtime).workers;
  }
  std::vector<Measure> measures(Runtime& runtime) const override {
    return assess_taggers(fit_, runtime).measures;
  }
  GoldScore score(Runtime& runtime) const override { return score_tags(fit_, runtime); }
  std::vector<ItemId> disputed_items(Runtime& runtime) const override {
    return most_disputed_items(fit_, runtime);
  }
  Html sections(std::span<const ItemId> disputed, const ReportNames& names,
                const Options& /*options*/, Runtime& runtime) const override {
    return tag_sections(fit_, disputed, names, runtime);
  }

 private:
  TagFit fit_;
};

class TagPanel final : public Panel {
 public:
  explicit TagPanel(Ticks ticks) : ticks_(std::move(ticks)) {
    votes = ticks_.workers.size();
    classes = ticks_.tags.size();
  }

  std::unique_ptr<Consensus> fit(const Options& options, bool pins_gold,
                                 Runtime& runtime) const override {
    return std::make_unique<TagConsensus>(
        TagFit{ticks_, pins_gold, estimate_tags(ticks_, options, pins_gold, runtime)});
  }

  std::vector<Agreement> agreement(const Options& options, Runtime& runtime) const override {
    const auto distance = [&](std::uint32_t one, std::uint32_t other) {
      runtime.poll(8 * ticks_.votes[one].size());
      return masi_distance(ticks_.votes[one], ticks_.votes[other]);
    };
    return agreement_by_distance(ticks_.vote_starts, distance, "MASI distance",
                                 static_cast<std::uint64_t>(options.integer("seed")), runtime);
  }

 private:
  Ticks ticks_;
};

constexpr auto kSynonyms = std::to_array<std::string_view>(
    {"tag", "tags", "labels", "choice", "choices", "answer", "answers", "response", "class",
     "classes", "category", "categories"});
constexpr std::array kFields = {
    AnswerField{.column = {"label", kSynonyms},
                .type = CellType::verbatim,
                .description = "The source's column of tags, if its name is unusual",
                .noun = "tag"}};
constexpr std::array kForms = {AnswerForm{.fields = kFields}};

constexpr std::array kOptions = {
    plain_option("separator", OptionType::text, "", "What stands between the tags in one cell"),
    choice_option("pairs", "auto", "auto|all|ticked",
                  "Which tags of an item are listed; auto is all, for up to 50 tags"),
    plain_option("classes", OptionType::list, "", "The allowed tags, in order; others are skipped"),
    plain_option("missing", OptionType::list, "", "Further labels that mean no tag"),
    kCaseOption,
};

constexpr auto kColumns = std::to_array<ColumnSpec>({{"item", ColumnKind::item},
                                                     {"label", ColumnKind::label},
                                                     {"present"},
                                                     {"probability"},
                                                     {"votes"},
                                                     {"ticks"}});
constexpr Relation kMain = consensus_relation("crowd_tags", kColumns);
constexpr std::array kRelations = {&kMain, &kDistanceAgreement};

std::unique_ptr<Panel> prepare(Answers& answers, const Options& options, Runtime& runtime) {
  return std::make_unique<TagPanel>(read_ticks(answers, options, runtime));
}

constexpr AnswerKind kAnswers{.name = "tags",
                              .form = kForms[0],
                              .gold_forms = kForms,
                              .options = kOptions,
                              .methods = kMethods,
                              .relations = kRelations,
                              .prepare = prepare};

}  // namespace
}  // namespace crowd::tags

namespace crowd::tags_kind {
extern constinit const Kind kind = kind_of<tags::kAnswers>();
}  // namespace crowd::tags_kind
