#pragma once

#include "extension/source/connection.h"
#include "extension/table/relation.h"

namespace crowd {

// Makes the relation a table-valued function, under its name and its alias.
void register_relation(const SharedConnection& connection, const Relation& relation);

}  // namespace crowd
