#pragma once

#include <vector>

#include "extension/store/answer_tables.h"
#include "extension/store/model_writer.h"

// A stored model of a kind other than classes. It keeps rows, and is always written whole.
namespace crowd {

// A complete one, open for reading.
class AnswerModel {
 public:
  AnswerModel(Shadow shadow, const Kind& kind);

  const Shadow& shadow() const { return shadow_; }
  const Definition& definition() const { return definition_; }
  // Those in force.
  const Options& options() const { return options_; }

  bool stores(const Relation& relation) const { return tables_.find(relation) != nullptr; }
  // The stored rows of such a relation, for each group.
  Results read(const Relation& relation, Runtime& runtime) const;
  // Whether these are the groups, votes and gold that it was fitted on.
  bool was_fitted_on(const Analysis& analysis, Runtime& runtime) const;
  // Throws for any damage.
  void check(Runtime& runtime) const;

 private:
  struct GroupEntry {
    OwnedValue key;
    std::int64_t source_hash;
  };

  Shadow shadow_;
  AnswerTables tables_;
  ModelInfo info_;
  Definition definition_;
  Options options_;
  std::vector<GroupEntry> groups_;  // A fit's id is its place plus 1.
};

// Replaces all rows by those of the fitted groups. `totals` gets its counts here.
void write_answer_model(const Shadow& shadow, const Kind& kind, const Analysis& analysis,
                        ModelTotals totals, Runtime& runtime);

}  // namespace crowd
