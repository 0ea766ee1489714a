#include "extension/query/item_update.h"

#include <algorithm>

#include "core/kinds/classes/fitting.h"
#include "core/kinds/classes/input/columns.h"
#include "core/kinds/classes/model/statements.h"
#include "extension/query/model_inputs.h"
#include "extension/source/filtered_table.h"
#include "extension/source/query_context.h"
#include "extension/store/item_revision.h"
#include "extension/store/upgrade.h"

namespace crowd {
namespace {

class ItemUpdate {
 public:
  ItemUpdate(const Shadow& shadow, const Definition& definition, const ItemChoice& chosen,
             const ModelTotals& totals)
      : shadow_(shadow),
        connection_(*shadow.connection),
        definition_(definition),
        chosen_(chosen),
        totals_(totals),
        source_(connection_, definition.source),
        reader_(connection_, definition.source, definition.options),
        columns_(find_vote_columns(source_, reader_.request().options)),
        context_(shadow.db(), reader_.request().options) {}

  // Whether the item's rows can be asked for. A view's rows have a number only in a whole scan.
  bool finds_items() {
    return columns_.layout != SourceLayout::transposed &&
           (!columns_.has_row_ids || source_.has_rowid());
  }

  void upgrade() {
    SqlTable whole(connection_, definition_.source);
    upgrade_model(shadow_, reader_.read_part(whole, Part::groups), context_.get());
  }

  bool run() {
    rows_ = find_item_rows(shadow_, chosen_.item, chosen_.group_key);
    if (!read_item()) return false;
    if (groups_.size() == 0) return true;
    const StoredModel model(shadow_, groups_.values());
    for (const StoredFit& fit : model.fits()) {
      if (!has_current_parameters(fit, *inputs_.request.estimator)) return false;
    }
    if (needs_other_items(model) || !revise(model)) refit(model);
    return true;
  }

 private:
  // Restricts the source and its gold to these items and groups, where an empty list is all.
  void restrict(FilteredTable& source, const ValueList& items, const ValueList& groups) const {
    bool by_group = !groups.empty() && !columns_.by.empty();
    for (std::size_t at = 0; at < groups.size(); ++at) by_group = by_group && !is_blank(groups[at]);
    const auto keep = [items, groups, by_group](FilteredTable& table, const auto& columns) {
      if (!items.empty()) table.keep(columns.item, items);
      if (by_group && !columns.by.empty()) table.keep(columns.by, groups);
    };
    keep(source, columns_);
    source.filter_others(
        [this, keep](FilteredTable& gold) { keep(gold, find_gold_columns(gold, columns_)); });
  }

  // False if the rows hold an error, which a full update will name, or else settle.
  bool read_item() {
    ValueList items;
    ValueList groups;
    items.push_back(chosen_.item);
    if (!chosen_.group_key.is_null()) groups.push_back(chosen_.group_key);
    for (const CountedItem& row : rows_) {
      items.push_back(row.item.view());
      if (!groups.empty()) groups.push_back(row.group_key.view());
      add_group(row.group_key.view());
    }
    restrict(source_, items, groups);
    try {
      inputs_ = reader_.read_part(source_, Part::item);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::interrupted) throw;
      return false;
    }
    std::erase_if(inputs_.groups, [&](const Group& group) {
      return group.data.items.empty() ||
             (!groups.empty() && !may_be_same_key(group.key.view(), chosen_.group_key));
    });
    for (const Group& group : inputs_.groups) add_group(group.key.view());
    return true;
  }

  void add_group(const Value& key) {
    groups_.intern(key_of(key));
    group_spellings_.push_back(key);
  }

  // Whether a worker's other rows decide if one of these is a doubtful vote or a low score.
  bool needs_other_items(const StoredModel& model) const {
    return std::ranges::any_of(inputs_.groups, [&](const Group& group) {
      const Statements* const stated = group.data.votes.statements();
      const StoredFit* const fit = model.fit_for(group.key.view());
      return stated != nullptr && stated->has_low_score && fit != nullptr && fit->classes <= 2;
    });
  }

  // With the stored parameters. False, with nothing written, if one of the groups needs a fit.
  bool revise(const StoredModel& model) {
    if (model.fits().size() < groups_.size()) return false;
    std::vector<Group*> today(model.fits().size());
    for (Group& group : inputs_.groups) {
      const StoredFit* const fit = model.fit_for(group.key.view());
      if (fit == nullptr) throw shadow_.damage(kFitsTable, "holds a group under another's key");
      today[model.place_of(fit->id, kFitsTable)] = &group;
    }
    std::vector<ItemRevision> revisions;
    revisions.reserve(today.size());
    for (std::size_t at = 0; at < today.size(); ++at) {
      revisions.emplace_back(model, model.fits()[at], chosen_.item, rows_, today[at]);
      if (!revisions.back().prepare(inputs_.request, context_.get())) return false;
    }
    if (std::ranges::all_of(revisions, &ItemRevision::changes_nothing)) return true;
    fit_uncached(inputs_, context_.get());

    ItemWriter items(shadow_);
    std::int64_t added_items = 0;
    begin_writing(shadow_);
    for (ItemRevision& revision : revisions) {
      revision.write(items, inputs_.options, context_.get());
      added_items += revision.added_items();
    }
    end_item_writing(shadow_, added_items);
    return true;
  }

  // Fits the item's groups afresh, and leaves the others alone.
  void refit(const StoredModel& model) {
    for (const StoredFit& fit : model.fits()) group_spellings_.push_back(fit.key.view());
    FilteredTable source(connection_, definition_.source);
    restrict(source, {}, group_spellings_);
    GroupedData inputs = reader_.read_part(source, Part::groups);
    std::erase_if(inputs.groups, [&](const Group& group) {
      return groups_.find(key_of(group.key.view())) == Interner::kAbsent;
    });
    QueryContext context(shadow_.db(), inputs.options, inputs.votes());
    Revision revision = Revision::replacing(model, inputs, context.get());
    ModelTotals totals = totals_;
    totals.types = KeyTypes::of_source(connection_, definition_.source, inputs.options);
    totals.fits += inputs.groups.size() - model.fits().size();
    for (const Group& group : inputs.groups) totals.items += group.data.items.size();
    for (const StoredFit& fit : model.fits()) totals.items -= fit.items;
    fit_uncached(inputs, context.get());
    write_model(shadow_, inputs, revision, totals, context.get());
  }

  const Shadow& shadow_;
  Connection& connection_;
  const Definition& definition_;
  const ItemChoice& chosen_;
  const ModelTotals& totals_;
  FilteredTable source_;
  InputReader reader_;
  VoteColumns columns_;
  QueryContext context_;

  std::vector<CountedItem> rows_;
  GroupedData inputs_;
  Interner groups_;  // The keys of those that have or had the item.
  ValueList group_spellings_;
};

}  // namespace

bool update_item(const Shadow& shadow, const Definition& definition, std::int64_t format,
                 const ItemChoice& chosen, const ModelTotals& totals) {
  if (is_blank(chosen.item)) return true;  // Such a row is no vote.
  ItemUpdate update(shadow, definition, chosen, totals);
  if (!update.finds_items()) return false;
  if (format == 1) update.upgrade();
  return update.run();
}

}  // namespace crowd
