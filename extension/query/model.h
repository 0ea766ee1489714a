#pragma once

#include "extension/query/item_update.h"

// Commands on any stored model, and queries that involve a model of classes.
namespace crowd {

// Whether the source is a model, or an option may name one.
bool involves_model(sqlite3* db, const Kind& kind, const Source& source, const Options& given);

// Kind::analyse for such a query. What a model has stored is read without its source.
Analysis analyse_with_model(Connection& connection, const Relation& relation, const Source& source,
                            const Options& given);

// Whether anything that the model was fitted on has changed.
bool is_stale(const Shadow& shadow);
bool is_stale(const StoredModel& model);

// Reads the source and fits it, and only then writes.
void run_command(const Shadow& shadow, Command command, const ItemChoice& chosen = {});

}  // namespace crowd
