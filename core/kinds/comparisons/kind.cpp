// kind=comparisons: its columns, options, methods and relations.

#include <array>

#include "core/kinds/common/decisions/options.h"
#include "core/kinds/common/kind_of.h"
#include "core/kinds/comparisons/ranking.h"

namespace crowd::comparisons_kind {
namespace {

constexpr auto kPromptSynonyms =
    std::to_array<std::string_view>({"task", "example", "record", "question", "prompt"});
constexpr auto kLeftSynonyms =
    std::to_array<std::string_view>({"modela", "a", "model1", "systema", "playera", "player1"});
constexpr auto kRightSynonyms =
    std::to_array<std::string_view>({"modelb", "b", "model2", "systemb", "playerb", "player2"});
constexpr auto kWinnerSynonyms =
    std::to_array<std::string_view>({"label", "verdict", "preference", "choice"});
constexpr auto kContenderSynonyms =
    std::to_array<std::string_view>({"model", "system", "name", "item"});
constexpr auto kScoreSynonyms =
    std::to_array<std::string_view>({"rating", "value", "truth", "gold", "label"});

constexpr AnswerField contender_field(SourceColumn column, std::string_view description = {}) {
  return {.column = column,
          .type = CellType::name,
          .description = description,
          .noun = "contender",
          .spelling_problem = "contender_spelling"};
}

// In the order that verdicts.h gives them.
constexpr std::array kVerdictFields = {
    contender_field({"left", kLeftSynonyms}, "The column of the contender that was shown first"),
    contender_field({"right", kRightSynonyms}, "The column of the contender that was shown second"),
    AnswerField{.column = {"winner", kWinnerSynonyms},
                .type = CellType::verbatim,
                .description = "The column of the verdict: a side, tie or a contender",
                .dictionary = 1,
                .noun = "winner"}};
constexpr std::array kScoreFields = {
    contender_field({"contender", kContenderSynonyms}),
    AnswerField{.column = {"score", kScoreSynonyms}, .type = CellType::number},
    AnswerField{.column = {"pool", {}},
                .type = CellType::name,
                .presence = Presence::optional,
                .dictionary = 2,
                .noun = "pool"}};

constexpr AnswerForm kVerdictForm{.fields = kVerdictFields,
                                  .item = Presence::optional,
                                  .worker = Presence::optional,
                                  .item_column = {"item", kPromptSynonyms}};
constexpr std::array kGoldForms = {kVerdictForm,
                                   AnswerForm{.fields = kScoreFields, .item = Presence::absent}};

constexpr std::array kOptions = {
    kLevelOption,
    choice_option("winner_is", "auto", "auto|side|contender",
                  "What a winner such as a means, where a contender has that name"),
    choice_option("side_bias", "auto", "auto|on|off",
                  "Whether judges may favour a side; auto is off if one side always wins")};

constexpr std::string_view kTolerance = "Stop when no gap between scores moves by more";
constexpr std::array kAutoOptions = {max_iter_option("200"), tol_option("1e-4", kTolerance)};
constexpr std::array kPlainOptions = {max_iter_option("200"), tol_option("1e-6", kTolerance)};
constexpr std::array kMethods = {
    MethodInfo{"auto", "Bradley-Terry with each judge's sharpness and left bias",
               "Bradley and Terry 1952; Jin et al. 2020", kAutoOptions},
    MethodInfo{"bradley_terry", "The likeliest log odds of winning, with all judges alike",
               "Bradley and Terry 1952", kPlainOptions},
    MethodInfo{"win_rate", "The share of its comparisons that each contender won", "", {}}};

constexpr auto kRankingColumns = std::to_array<ColumnSpec>({
    {"rank"},
    {"contender", ColumnKind::label},
    {"score"},
    {"low"},
    {"high"},
    {"rank_best"},
    {"rank_worst"},
    {"wins"},
    {"losses"},
    {"ties"},
    {"pool"},
});
constexpr Relation kRanking = consensus_relation("crowd_ranking", kRankingColumns);

constexpr std::array kAgreementOptions = {
    choice_option("metric", "", "alpha|fleiss|gwet|raw", "Only this metric")};
constexpr Relation kAgreement = agreement_relation(kAgreementOptions);
constexpr std::array kRelations = {&kRanking, &kAgreement};

constexpr AnswerKind kAnswers{.name = "comparisons",
                              .form = kVerdictForm,
                              .gold_forms = kGoldForms,
                              .options = kOptions,
                              .methods = kMethods,
                              .relations = kRelations,
                              .prepare = comparisons::prepare_panel};

}  // namespace

extern constinit const Kind kind = kind_of<kAnswers>();

}  // namespace crowd::comparisons_kind
