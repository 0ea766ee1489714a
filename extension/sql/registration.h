#pragma once

#include "extension/source/connection.h"

// Each adds SQL names to the connection.
namespace crowd {

// A table-valued function, under the relation's name and its alias.
void register_relation(const SharedConnection& connection, const Relation& relation);
// An aggregate under the same names, which returns the relation's rows as JSON.
void register_json_aggregate(const SharedConnection& connection, const Relation& relation);

void register_crowd_agreement(const SharedConnection& connection);
void register_crowd_majority(const SharedConnection& connection);
void register_crowd_model(const SharedConnection& connection);
void register_crowd_report(const SharedConnection& connection);
// crowd_sql, crowd_stale and crowd_version.
void register_scalars(const SharedConnection& connection);

}  // namespace crowd
