#include "core/kinds/classes/kind.h"

#include <array>

#include "core/ingest/column_names.h"
#include "core/kinds/classes/analysis.h"
#include "core/kinds/classes/registry.h"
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

}  // namespace

constinit const Kind kClassesKind{.name = "classes",
                                  .columns = kVoteColumns,
                                  .options = list_options,
                                  .methods = list_methods,
                                  .relations = kRelations,
                                  .analyse = analyse_votes};

}  // namespace crowd
