#include "core/kinds/classes/input/alignment.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/model/statements.h"

namespace crowd {
namespace {

void push_in_style_of(const Value& example, const Value& label, ValueList& out) {
  if (example.is_text() && label.is_number()) {
    out.push_back(describe(label));
  } else {
    out.push_back(example.is_number() && key_of(label).is_number() && label.is_text()
                      ? key_of(label)
                      : label);
  }
}

Votes relabelled(const Votes& votes, std::span<const ClassId> place_of, std::uint32_t classes,
                 Runtime& runtime) {
  std::vector<Vote> all(votes.all().begin(), votes.all().end());
  const auto starts = votes.starts();
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const auto on_item = std::span(all).subspan(starts[item], votes.on(item).size());
    for (Vote& vote : on_item) vote.label = place_of[vote.label];
    std::ranges::sort(on_item);
  }
  Votes result({starts.begin(), starts.end()}, std::move(all), votes.workers(), classes);
  if (votes.statements() == nullptr) return result;
  auto stated = std::make_shared<Statements>(*votes.statements());
  for (StatedVote& row : stated->rows) {
    runtime.poll(1);
    row.label = place_of[row.label];
  }
  result.set_statements(std::move(stated));
  return result;
}

}  // namespace

std::uint32_t NameIndex::add(const Value& name) {
  std::string scratch;
  const std::uint32_t id = keys_.intern(name_key_of(name, rule_, scratch));
  if (id < names_.size()) return id;
  names_.push_back(name);
  if (rule_ == CaseRule::refuse && name.is_text() &&
      folded_.intern(name_key_of(name, CaseRule::fold, scratch)) == first_of_folded_.size()) {
    first_of_folded_.push_back(id);
  }
  return id;
}

std::uint32_t NameIndex::find(const Value& name) const {
  std::string scratch;
  const std::uint32_t id = keys_.find(name_key_of(name, rule_, scratch));
  if (id != Interner::kAbsent || !name.is_text() || first_of_folded_.empty()) return id;
  const std::uint32_t variant = folded_.find(name_key_of(name, CaseRule::fold, scratch));
  if (variant == Interner::kAbsent) return id;
  throw ProblemError({option_ == "case" ? "label_case" : "worker_case", Severity::error, 1,
                      describe(name),
                      concat("the source has ", describe(name), " and ", owner_, " has ",
                             describe(names_[first_of_folded_[variant]]), "; pass ", option_,
                             "=fold if they are one, or ", option_, "=keep if they are two")});
}

std::vector<std::uint32_t> find_all(const NameIndex& known, const ValueList& names,
                                    Runtime& runtime) {
  std::vector<std::uint32_t> ids(names.size());
  for (std::size_t at = 0; at < ids.size(); ++at) {
    runtime.poll(1);
    ids[at] = known.find(names[at]);
  }
  return ids;
}

void widen_classes(Dataset& data, const ValueList& classes, std::span<const ClassId> place_of,
                   bool declared, Runtime& runtime) {
  if (classes.size() == place_of.size() && std::ranges::is_sorted(place_of)) return;
  std::vector<ClassId> today(classes.size(), kNoClass);
  for (ClassId label = 0; label < place_of.size(); ++label) today[place_of[label]] = label;
  ValueList spelled;
  bool all_numbers = true;
  for (ClassId label = 0; label < classes.size(); ++label) {
    all_numbers = all_numbers && !number_of(classes[label]).is_null();
    if (today[label] != kNoClass) {
      spelled.push_back(data.classes[today[label]]);
    } else {
      push_in_style_of(data.classes.empty() ? Value() : data.classes[0], classes[label], spelled);
    }
  }
  for (ClassId& answer : data.gold) answer = answer == kNoClass ? kNoClass : place_of[answer];
  Votes votes =
      relabelled(data.votes, place_of, static_cast<std::uint32_t>(classes.size()), runtime);
  votes.set_ordered(declared || all_numbers);
  votes.set_gold_sample(data.votes.gold_sample());
  if (const Reference* const reference = data.votes.reference()) {
    votes.set_reference(std::make_shared<Reference>(*reference));
  }
  data.votes = data.votes.has_gold()
                   ? votes.with_gold({data.gold.begin(), data.gold.begin() + votes.items()})
                   : std::move(votes);
  data.classes = std::move(spelled);
}

std::optional<ItemId> ItemFinder::find(const Value& item) {
  if (expected_ < items_.size() && items_[expected_] == item) return expected_++;
  const Value key = key_of(item);
  // The items with votes are in key order, and so are those without.
  const auto all = static_cast<ItemId>(items_.size());
  for (auto [low, high] : {std::pair<ItemId, ItemId>(0, voted_), {voted_, all}}) {
    while (low < high) {
      const ItemId middle = low + ((high - low) / 2);
      const auto order = compare_keys(key_of(items_[middle]), key);
      if (order == 0) {
        expected_ = middle + 1;
        return middle;
      }
      if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
  }
  return std::nullopt;
}

}  // namespace crowd
