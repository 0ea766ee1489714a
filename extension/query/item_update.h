#pragma once

#include "extension/store/model_writer.h"

namespace crowd {

// What a command names besides itself. NULL stands for all.
struct ItemChoice {
  Value item;
  Value group_key;
};

// 'update' for one item of a complete model of classes. `totals` are the model's so far, with the
// next generation. Returns false, with no result changed, if only a full update can do it.
bool update_item(const Shadow& shadow, const Definition& definition, std::int64_t format,
                 const ItemChoice& chosen, const ModelTotals& totals);

}  // namespace crowd
