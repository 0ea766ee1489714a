#include <array>

#include "core/kinds/common/decisions/options.h"
#include "core/kinds/common/kind_of.h"
#include "core/kinds/common/overlap_problems.h"
#include "core/kinds/ratings/agreement.h"
#include "core/kinds/ratings/consensus.h"
#include "core/kinds/ratings/mean_ratings.h"
#include "core/kinds/ratings/problems.h"

namespace crowd::ratings {
namespace {

constexpr std::array kAutoOptions = {kRatingRoundsOption, kRatingTolOption};
constexpr auto kMethods = std::to_array<MethodInfo>({
    {"auto", "The default: learns each rater's offset, slope and noise, and discounts wild answers",
     "This project, after Li, Bampis, Krasula, Janowski and Katsavounidis 2020", kAutoOptions},
    {"mean", "The plain mean, with Student's interval", "Student 1908", {}},
    {"median", "The plain median", "Galton 1907", {}},
});

class RatingPanel final : public Panel {
 public:
  RatingPanel(Answers& answers, Runtime& runtime) : ratings_(answers) {
    votes = answers.rows.size();
    check_overlap(answers, votes);
    check_values(ratings_, answers.problems, runtime);
  }

  std::unique_ptr<Consensus> fit(const Options& options, bool pins_gold,
                                 Runtime& runtime) const override {
    return std::make_unique<RatingConsensus>(ratings_, options, pins_gold, runtime);
  }
  std::vector<Agreement> agreement(const Options& options, Runtime& runtime) const override {
    return agreement_of(ratings_, options, runtime);
  }

 private:
  Ratings ratings_;
};

constexpr auto kSynonyms =
    std::to_array<std::string_view>({"score", "rating", "grade", "stars", "number", "label"});
constexpr std::array kFields = {
    AnswerField{.column = {"value", kSynonyms},
                .type = CellType::number,
                .description = "The source's value column, if its name is unusual",
                .noun = "value"}};
constexpr std::array kForms = {AnswerForm{.fields = kFields, .is_one_cell = true}};
constexpr std::array kOwnOptions = {kLevelOption, kGoldSampleOption};

constexpr auto kColumns = std::to_array<ColumnSpec>({{"item", ColumnKind::item},
                                                     {"value"},
                                                     {"low"},
                                                     {"high"},
                                                     {"votes"},
                                                     {"mean"},
                                                     {"median"},
                                                     {"is_gold"}});
constexpr Relation kMain = consensus_relation("crowd_ratings", kColumns);
constexpr std::array kRelations = {&kMain, &kRatingAgreement, &kRatingSample, &kRatingShare,
                                   &kRatingCompare};

std::unique_ptr<Panel> prepare(Answers& answers, const Options& /*options*/, Runtime& runtime) {
  return std::make_unique<RatingPanel>(answers, runtime);
}

constexpr AnswerKind kAnswers{.name = "ratings",
                              .form = kForms[0],
                              .gold_forms = kForms,
                              .options = kOwnOptions,
                              .methods = kMethods,
                              .relations = kRelations,
                              .prepare = prepare};

}  // namespace
}  // namespace crowd::ratings

namespace crowd::ratings_kind {
extern constinit const Kind kind = kind_of<ratings::kAnswers>();
}  // namespace crowd::ratings_kind
