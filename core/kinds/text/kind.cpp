#include <array>

#include "core/kinds/common/kind_of.h"
#include "core/kinds/common/overlap_problems.h"
#include "core/kinds/text/report.h"
#include "core/kinds/text/workers.h"

namespace crowd::text {
namespace {

// In the order of Method.
constexpr auto kMethods = std::to_array<MethodInfo>({
    {"auto",
     "The default: a word-by-word vote, weighted by how each worker errs",
     "This project, after Fiscus 1997",
     {}},
    {"medoid",
     "The answer with the fewest word edits to the others",
     "Kaufman and Rousseeuw 1987",
     {}},
    {"weighted_medoid",
     "The medoid with better workers weighing more: always a text that somebody wrote",
     "This project",
     {}},
    {"rover", "A word-by-word vote in which all workers count alike", "Fiscus 1997", {}},
});

class TextConsensus final : public Consensus {
 public:
  TextConsensus(const Transcripts& transcripts, Method method, bool pins_gold, Runtime& runtime)
      : transcripts_(transcripts),
        pins_gold_(pins_gold),
        fit_(fit_texts(transcripts, method, pins_gold, runtime)) {
    iterations = fit_.rounds;
    const auto composed = std::ranges::count(fit_.items, true, &ItemText::is_composed);
    if (composed == 0) return;
    notes.push_back(concat("the text of ", counted(static_cast<std::uint64_t>(composed), "item"),
                           " joins words of several workers"));
    if (!fit_.has_paraphrases || transcripts.items() < kFewItems) return;
    notes.emplace_back(
        "the answers differ as much as paraphrases do, so a joined text may read badly; "
        "method=weighted_medoid returns only texts that somebody wrote");
  }

  std::unique_ptr<Rows> rows(const Options& /*options*/, Runtime& /*runtime*/) const override {
    return computed_rows(
        transcripts_.items(), [this](std::size_t row, std::size_t column) -> Value {
          const auto item = static_cast<ItemId>(row);
          const ItemText& result = fit_.items[item];
          switch (column) {
            case 0:
              return transcripts_.answers().items[item];
            case 1:
              return result.text.view();
            case 2:
              return result.text.view().is_null() ? Value() : Value(result.support);
            case 3:
              return transcripts_.rows().of(item).size();
            default:
              return result.agreeing;
          }
        });
  }

  std::vector<WorkerRecord> workers(Runtime& runtime) const override {
    return assess_transcribers(transcripts_, fit_, pins_gold_, runtime).workers;
  }
  std::vector<Measure> measures(Runtime& runtime) const override {
    return assess_transcribers(transcripts_, fit_, pins_gold_, runtime).measures;
  }
  GoldScore score(Runtime& runtime) const override {
    return score_texts(transcripts_, fit_, runtime);
  }
  std::vector<ItemId> disputed_items(Runtime& runtime) const override {
    return most_disputed_texts(transcripts_, fit_, pins_gold_, runtime);
  }
  Html sections(std::span<const ItemId> disputed, const ReportNames& names,
                const Options& /*options*/, Runtime& runtime) const override {
    return text_sections(transcripts_, fit_, disputed, names, runtime);
  }

 private:
  const Transcripts& transcripts_;
  bool pins_gold_;
  TextFit fit_;
};

class TextPanel final : public Panel {
 public:
  TextPanel(Answers& answers, Runtime& runtime) : transcripts_(answers, runtime) {
    votes = answers.rows.size();
    check_overlap(answers, votes);
  }

  std::unique_ptr<Consensus> fit(const Options& options, bool pins_gold,
                                 Runtime& runtime) const override {
    const auto method =
        std::ranges::find(kMethods, options.text("method"), &MethodInfo::name) - kMethods.begin();
    return std::make_unique<TextConsensus>(transcripts_, static_cast<Method>(method), pins_gold,
                                           runtime);
  }

  // A worker's repeats are no agreement, so only the first is compared.
  std::vector<Agreement> agreement(const Options& options, Runtime& runtime) const override {
    // Alpha compares thousands of texts of different items, so of long ones only the beginnings.
    constexpr std::size_t kMostWordsByChance = 256;
    const AnswerRows& rows = transcripts_.rows();
    std::vector<std::uint32_t> compared;
    std::vector<std::uint32_t> starts{0};
    for (ItemId item = 0; item < transcripts_.items(); ++item) {
      for (const std::uint32_t row : rows.of(item)) {
        const bool is_repeat =
            row > rows.starts[item] && rows.workers[row] == rows.workers[row - 1];
        if (!is_repeat || rows.workers[row] == transcripts_.answers().anonymous) {
          compared.push_back(row);
        }
      }
      starts.push_back(static_cast<std::uint32_t>(compared.size()));
    }
    Aligner aligner(transcripts_, runtime);
    const auto distance = [&](std::uint32_t one, std::uint32_t other) {
      Words first = transcripts_.words(compared[one]);
      Words second = transcripts_.words(compared[other]);
      const std::size_t longer = std::max(first.size(), second.size());
      if (longer > kMostWordsByChance &&
          std::ranges::upper_bound(starts, one) != std::ranges::upper_bound(starts, other)) {
        first = first.first(first.size() * kMostWordsByChance / longer);
        second = second.first(second.size() * kMostWordsByChance / longer);
      }
      return aligner.relative_distance(first, second);
    };
    return agreement_by_distance(starts, distance, "word edit distance",
                                 static_cast<std::uint64_t>(options.integer("seed")), runtime);
  }

 private:
  Transcripts transcripts_;
};

constexpr auto kSynonyms = std::to_array<std::string_view>(
    {"transcript", "transcription", "translation", "answer", "response", "output", "label"});
constexpr std::array kFields = {
    AnswerField{.column = {"text", kSynonyms},
                .type = CellType::verbatim,
                .description = "The source's text column, if its name is unusual",
                .noun = "text"}};
constexpr std::array kForms = {AnswerForm{.fields = kFields, .is_one_cell = true}};

constexpr auto kColumns = std::to_array<ColumnSpec>(
    {{"item", ColumnKind::item}, {"text"}, {"support"}, {"votes"}, {"agreeing"}});
constexpr Relation kMain = consensus_relation("crowd_text", kColumns);
constexpr std::array kRelations = {&kMain, &kDistanceAgreement};

void note_blanks(Answers& answers) {
  std::uint64_t blanks = answers.skipped;
  for (const InputProblem& problem : answers.problems) {
    const bool is_skipped = problem.name == "header_row" || problem.name == "missing_item";
    if (is_skipped) blanks -= std::min(blanks, problem.count);
  }
  if (blanks == 0) return;
  answers.problems.push_back({"missing_label", Severity::warning, blanks, "",
                              "rows without a text are skipped; if they mean that there is nothing "
                              "to write, fill in a word for that, such as [silence]"});
}

std::unique_ptr<Panel> prepare(Answers& answers, const Options& options, Runtime& runtime) {
  if (options.text("layout") == "long") note_blanks(answers);
  return std::make_unique<TextPanel>(answers, runtime);
}

constexpr AnswerKind kAnswers{.name = "text",
                              .form = kForms[0],
                              .gold_forms = kForms,
                              .options = {},
                              .methods = kMethods,
                              .relations = kRelations,
                              .prepare = prepare};

}  // namespace
}  // namespace crowd::text

namespace crowd::text_kind {
extern constinit const Kind kind = kind_of<text::kAnswers>();
}  // namespace crowd::text_kind
