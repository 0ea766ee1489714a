#include "core/kinds/classes/methods/auto/subtype_model.h"

#include "core/base/error.h"

namespace crowd {
namespace {

// Stored numbers may have been edited.
double usable(double probability) { return std::clamp(probability, 1e-15, 1.0); }

}  // namespace

bool suits_subtypes(const Shape& shape) {
  const double cells = kSubtypes * shape.workers * shape.classes * shape.classes;
  return shape.classes <= SubtypeReader<>::kMostWidth &&
         cells <= std::max(double{1 << 21}, 2 * shape.votes);
}

SubtypeTable read_subtype_table(const Parameters& parameters, const Votes& votes,
                                Runtime& runtime) {
  const std::size_t classes = votes.classes();
  if (classes > SubtypeReader<>::kMostWidth) {
    throw Error("the stored parameters are for fewer classes; refresh the model");
  }
  const std::size_t kinds = kSubtypes * classes;
  const auto stored =
      parameters.per_worker(kSubtypeConfusionBlock, votes.workers(), classes * kinds);
  const auto weights = parameters.per_worker(kWeightBlock, votes.workers(), 1);
  SubtypeTable table(votes.workers(), classes);
  const auto pad = [&](const double* packed, double* row) {
    for (std::size_t subtype = 0; subtype < kSubtypes; ++subtype, packed += classes) {
      std::transform(packed, packed + classes, row + table.cell(subtype, 0), usable);
    }
  };
  pad(parameters.shared(kSubtypePriorBlock, kinds).data(), table.prior.data());
  for (std::size_t worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll(32 * classes * classes);
    table.set_weight(worker, weights[worker]);
    for (std::size_t label = 0; label < classes; ++label) {
      pad(&stored[((worker * classes) + label) * kinds], &table.rows[table.row(worker, label)]);
    }
  }
  return table;
}

void write_opinion(const SubtypeTable& table, std::span<const Vote> votes, const double* own,
                   Opinion& opinion) {
  const SubtypeReader reader(table);
  SubtypeReader<>::Kinds joint;
  SubtypeReader<>::Classes chances;
  reader.by_records(votes, own, joint.data());
  reader.sum_subtypes(joint.data(), chances.data());
  opinion.by_records.resize(table.classes);
  for (std::size_t k = 0; k < table.classes; ++k) opinion.by_records[k] = std::log(chances[k]);
  opinion.by_weights.assign(table.classes, 0.0);
  for (const auto [worker, label] : votes) opinion.by_weights[label] += table.weights[worker];
}

SubtypeModel::SubtypeModel(Votes votes, const Parameters& parameters, Runtime& runtime)
    : votes_(std::move(votes)),
      table_(read_subtype_table(parameters, votes_, runtime)),
      confusion_(parameters.per_worker(kConfusionBlock, votes_.workers(),
                                       table_.classes * table_.classes)),
      lone_answers_(parameters.per_worker(kLoneAnswerBlock, votes_.workers(),
                                          table_.classes * table_.classes)),
      weights_say_(std::clamp(parameters.shared(kWeightsSayBlock, 1).front(), 0.0, 1.0)) {}

Posterior SubtypeModel::blank_posterior() const {
  return Posterior::dense(votes_.items(), votes_.classes());
}

double SubtypeModel::accuracy(WorkerId worker, ClassId truth) const {
  return confusion_[(((worker * table_.classes) + truth) * table_.classes) + truth];
}

void SubtypeModel::judge(ItemId begin, ItemId end, const Posterior& /*slots*/,
                         const Listener& listener) const {
  const std::size_t classes = table_.classes;
  const SubtypeReader<>::Kinds nothing{};
  Opinion opinion;
  for (ItemId item = begin; item < end; ++item) {
    const auto on_item = votes_.on(item);
    if (on_item.size() > 1) {
      write_opinion(table_, on_item, nothing.data(), opinion);
    } else {
      const auto [worker, label] = on_item.front();
      opinion.by_records.clear();
      for (const double chance :
           lone_answers_.subspan(((worker * classes) + label) * classes, classes)) {
        opinion.by_records.push_back(std::log(usable(chance)));
      }
      opinion.by_weights = opinion.by_records;
    }
    listener(item, opinion);
  }
}

}  // namespace crowd
