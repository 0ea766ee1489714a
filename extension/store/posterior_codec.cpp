#include "extension/store/posterior_codec.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/json.h"
#include "core/kinds/classes/input/alignment.h"
#include "extension/store/number_list.h"

namespace crowd {
namespace {

constexpr double kRounding = 1e-6;

bool is_whole_below(double number, double bound) {
  return number >= 0 && number < bound && number == std::floor(number);
}

}  // namespace

bool decode_posterior(std::string_view json, std::uint32_t classes,
                      std::vector<ClassEntry>& entries) {
  entries.clear();
  if (json == "[]") return true;
  std::vector<double> triple;
  triple.reserve(3);
  for (char lead = '['; json.starts_with(lead); lead = ',') {
    json.remove_prefix(1);
    triple.clear();
    const bool sound = take_number_list(json, triple) && triple.size() == 3 &&
                       is_whole_below(triple[0], classes) && triple[1] >= 0 &&
                       is_whole_below(triple[2], kLargestCount) &&
                       (entries.empty() || triple[0] > entries.back().label);
    if (!sound) return false;
    entries.push_back(
        {static_cast<ClassId>(triple[0]), static_cast<std::uint32_t>(triple[2]), triple[1]});
  }
  return json == "]" && !entries.empty();
}

std::string_view PosteriorEncoder::json(ItemId item) {
  group_.list_entries(item, entries_);
  text_.assign(1, '[');
  for (const ClassEntry& entry : entries_) {
    text_ += text_.size() > 1 ? ",[" : "[";
    append_json_integer(text_, entry.label);
    text_ += ',';
    append_json_real(text_, entry.probability);
    text_ += ',';
    append_json_integer(text_, entry.votes);
    text_ += ']';
  }
  return text_ += ']';
}

bool StoredPosterior::add(std::span<const ClassEntry> row, std::uint32_t classes, bool is_gold,
                          double unlisted) {
  const std::uint64_t votes_before = votes_;
  double total = 0;
  bool is_certain = false;
  for (const ClassEntry& entry : row) {
    entries_.push_back(entry);
    is_certain = is_certain || entry.probability == 1;
    votes_ += entry.votes;
    total += entry.probability - unlisted;
  }
  total += unlisted * classes;
  const bool has_votes = votes_ > votes_before;
  if (has_votes || is_gold) {
    (has_votes ? voted_ : only_pinned_).push_back(static_cast<ItemId>(unlisted_.size()));
  }
  unlisted_.push_back(unlisted);
  starts_.push_back(entries_.size());
  return (is_certain || !is_gold) && (row.empty() || std::abs(total - 1) < kRounding);
}

std::vector<StoredPosterior> StoredPosterior::read_all(const StoredModel& model, Runtime& runtime) {
  const Shadow& shadow = model.shadow();
  std::vector<StoredPosterior> all;
  for (const StoredFit& fit : model.fits()) all.emplace_back(fit.key.view());
  ShadowRows rows(shadow, kItemsTable, {"fit", "item", "is_gold", "unlisted", "posterior"},
                  "ORDER BY s.id");
  std::vector<ClassEntry> entries;
  for (; rows.step(); runtime.poll(1)) {
    const double unlisted = rows[3].is_null() ? 0 : std::max(0.0, rows[3].real());
    const std::size_t at = model.place_of(rows[0].integer(), kItemsTable);
    const bool is_gold = rows[2].integer() == 1;
    if (!decode_posterior(rows[4].bytes(), model.fits()[at].classes, entries) ||
        !all[at].add(entries, model.fits()[at].classes, is_gold, unlisted)) {
      throw shadow.damage(kItemsTable,
                          concat("holds an unsound posterior for ", describe(rows[1])));
    }
    all[at].items_.push_back(rows[1]);
  }
  for (std::size_t at = 0; at < all.size(); ++at) {
    const StoredFit& fit = model.fits()[at];
    model.expect_rows(kItemsTable, all[at].items_.size(), fit.items);
    if (all[at].votes_ == fit.votes) continue;
    throw shadow.damage(kItemsTable, concat("accounts for ", counted(all[at].votes_, "vote"),
                                            " in place of ", fit.votes));
  }
  return all;
}

void StoredPosterior::check_dense(const StoredModel& model, const StoredFit& fit,
                                  std::size_t items) const {
  if (fit.sparse_posterior || entries_.size() >= items * fit.classes) return;
  throw model.shadow().damage(kItemsTable, "lacks the probabilities of some classes");
}

void StoredPosterior::read_classes(const StoredModel& model, const StoredFit& fit,
                                   Runtime& runtime) {
  classes_ = model.classes(fit);
  runtime.require_memory(static_cast<double>(sizeof(Vote) * votes_), "the stored posterior");
  check_dense(model, fit, voted_.size());
}

Posterior StoredPosterior::for_data(const StoredModel& model, const StoredFit& fit,
                                    const Dataset& data, Runtime& runtime) const {
  constexpr ItemId kNoRow = ~ItemId{0};
  const Votes& votes = data.votes;
  std::vector<ItemId> rows(votes.items(), kNoRow);
  ItemFinder finder(data);
  for (ItemId row = 0; row < items_.size(); ++row) {
    runtime.poll(1);
    const auto item = finder.find(items_[row]);
    if (item && *item < rows.size() && !of(row).empty()) rows[*item] = row;
  }
  if (std::ranges::count(rows, kNoRow) > 0 || votes.classes() != fit.classes) {
    throw model.shadow().damage(kItemsTable, "lacks an item or a class of the source");
  }
  check_dense(model, fit, votes.items());
  Posterior posterior = fit.sparse_posterior ? Posterior::sparse(votes)
                                             : Posterior::dense(votes.items(), votes.classes());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const auto row = posterior.row(item);
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
      row[slot] = probability(rows[item], posterior.class_at(item, slot));
    }
    posterior.set_unlisted(item, unlisted_[rows[item]]);
  }
  return posterior;
}

std::vector<ItemId> StoredPosterior::labelled_items() const {
  std::vector<ItemId> labelled = voted_;
  labelled.insert(labelled.end(), only_pinned_.begin(), only_pinned_.end());
  return labelled;
}

double StoredPosterior::probability(ItemId item, ClassId label) const {
  const auto found = std::ranges::equal_range(of(item), label, {}, &ClassEntry::label);
  return found.empty() ? unlisted_[item] : found.front().probability;
}

}  // namespace crowd
