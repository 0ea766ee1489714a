#include "core/kinds/classes/kind.h"

#include <array>

#include "core/kinds/classes/analysis.h"
#include "core/kinds/classes/next/fitted_state.h"
#include "core/kinds/classes/next/plan.h"
#include "core/kinds/classes/registry.h"
#include "core/kinds/classes/report/options.h"
#include "core/kinds/classes/report/report.h"
#include "core/kinds/classes/request.h"

namespace crowd {

#define CROWD_RELATION(name)        \
  namespace name##_table {          \
    extern const Relation relation; \
  }
#include "core/kinds/classes/tables/relations.def"
#undef CROWD_RELATION

namespace {

constexpr std::array kRelations = {
#define CROWD_RELATION(name) &name##_table::relation,
#include "core/kinds/classes/tables/relations.def"
#undef CROWD_RELATION
};

constexpr Relation kReport{
    .name = "crowd_report", .columns = {}, .options = kReportOptions, .open = nullptr};

std::vector<OptionSpec> list_options() {
  std::vector<OptionSpec> specs(general_options().begin(), general_options().end());
  specs.insert(specs.end(), shared_method_options().begin(), shared_method_options().end());
  return specs;
}

std::vector<MethodInfo> list_methods() {
  std::vector<MethodInfo> methods;
  for (const Estimator* method : all_estimators()) {
    methods.push_back({method->name, method->description, method->citation, method->options});
  }
  return methods;
}

Analysis analyse_classes(SourceTable& source, const Options& given, const Relation& relation,
                         const Environment& environment) {
  if (!is_crowd_next(relation)) return analyse_votes(source, given, relation, environment);
  // In one part, since items= may add groups among the others.
  Analysis fitted = analyse_votes(source, given, relation, {environment.host, environment.cache});
  Runtime runtime(environment.host(fitted.options, fitted.votes));
  return plan_from_fits(std::move(fitted), given, source, runtime);
}

}  // namespace

namespace classes_kind {

constinit const Kind kind{
    .name = "classes",
    .options = list_options,
    .methods = list_methods,
    .relations = [] { return std::vector(kRelations.begin(), kRelations.end()); },
    .analyse = analyse_classes,
    .report = &kReport,
    .write_report = write_report,
    .count_own_columns = [](std::span<const std::string> /*names*/) { return std::size_t{0}; }};

}  // namespace classes_kind
}  // namespace crowd
