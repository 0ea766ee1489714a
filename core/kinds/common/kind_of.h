#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/common/relations.h"

namespace crowd {

std::vector<OptionSpec> options_of(const AnswerKind& kind);
std::vector<const Relation*> relations_of(const AnswerKind& kind);
std::size_t count_own_columns(const AnswerKind& kind, std::span<const std::string> names);
Analysis analyse_answers(const AnswerKind& kind, SourceTable& source, const Options& given,
                         const Relation& relation, const Environment& environment);
extern const Relation kAnswerReport;
std::string write_answer_report(const Analysis& analysis, const SourceTable& source,
                                std::string_view source_name, Runtime& runtime);

// The Kind to list in core/kinds/kinds.h.
template <const AnswerKind& kKind>
constexpr Kind kind_of() {
  return {
      .name = kKind.name,
      .options = [] { return options_of(kKind); },
      .methods = [] { return std::vector(kKind.methods.begin(), kKind.methods.end()); },
      .relations = [] { return relations_of(kKind); },
      .analyse =
          [](SourceTable& source, const Options& given, const Relation& relation,
             const Environment& environment) {
            return analyse_answers(kKind, source, given, relation, environment);
          },
      .report = &kAnswerReport,
      .write_report = write_answer_report,
      .count_own_columns =
          [](std::span<const std::string> names) { return count_own_columns(kKind, names); },
  };
}

}  // namespace crowd
