#pragma once

#include "extension/store/answer_model.h"

// Queries and commands on a stored model of a kind other than classes.
namespace crowd {

// Kind::analyse of the table, view or query itself.
Analysis analyse_source(Connection& connection, const Kind& kind, const Relation& relation,
                        const Source& source, const Options& given,
                        std::function<void(Analysis)> take_part = nullptr);

// Kind::analyse with the model as the source. What it has stored is read without its source.
Analysis analyse_answer_model(const Shadow& shadow, const Kind& kind, const Relation& relation,
                              const Options& given);

// Whether anything that the model was fitted on has changed.
bool is_stale(const AnswerModel& model, const Kind& kind);

// Reads the source and fits it, and only then writes. With `continues`, a model that is not stale
// is left alone.
void fit_answer_model(const Shadow& shadow, const Kind& kind, const Definition& definition,
                      ModelTotals totals, bool continues);

}  // namespace crowd
