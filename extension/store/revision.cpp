#include "extension/store/revision.h"

#include <algorithm>

namespace crowd {

Revision Revision::afresh(const GroupedData& inputs, Runtime& runtime) {
  Revision revision{.groups = {}, .replaces_all = true};
  for (const Group& group : inputs.groups) {
    runtime.poll();
    revision.groups.push_back({static_cast<std::int64_t>(revision.groups.size() + 1),
                               Fingerprint::of(group, runtime),
                               no_changes(group, *inputs.request.estimator, runtime)});
  }
  return revision;
}

Revision Revision::replacing(const StoredModel& some, const GroupedData& inputs, Runtime& runtime) {
  Revision revision = afresh(inputs, runtime);
  revision.replaces_all = false;
  ShadowRows last(some.shadow(), kFitsTable, {"fit"}, "ORDER BY s.fit DESC LIMIT 1");
  std::int64_t last_id = last.step() ? last[0].integer() & (kLargestId - 1) : 0;
  for (std::size_t at = 0; at < inputs.groups.size(); ++at) {
    const StoredFit* const fit = some.fit_for(inputs.groups[at].key.view());
    revision.groups[at].id = fit != nullptr ? fit->id : ++last_id;
    revision.groups[at].provisional = true;
  }
  ShadowRows items(some.shadow(), kSurenessTable, {"id"}, "WHERE s.fit = ?1");
  for (const StoredFit& fit : some.fits()) {
    revision.outdated_fits.push_back(fit.id);
    const std::size_t before = revision.gone_items.size();
    for (items.seek(fit.id); items.step(); runtime.poll(16)) {
      revision.gone_items.push_back(items[0].integer());
    }
    some.expect_rows(kSurenessTable, revision.gone_items.size() - before, fit.items);
  }
  std::ranges::sort(revision.gone_items);
  return revision;
}

Revision Revision::from(const StoredModel& model, GroupedData& inputs, Runtime& runtime) {
  std::vector<Group>& groups = inputs.groups;
  std::int64_t last_id = 0;
  for (const StoredFit& fit : model.fits()) {
    if (!has_current_parameters(fit, *inputs.request.estimator)) {
      return afresh(inputs, runtime);
    }
    last_id = std::max(last_id, fit.id);
  }

  Revision revision;
  std::vector<Group> changed;
  // The actions point into both.
  changed.reserve(groups.size());
  revision.groups.reserve(groups.size());
  std::vector<ItemsAction> actions(model.fits().size());
  for (Group& today : groups) {
    runtime.poll();
    Fingerprint fingerprint = Fingerprint::of(today, runtime);
    const StoredFit* fit = model.fit_for(today.key.view());
    if (fit != nullptr && fit->key != today.key) fit = nullptr;
    if (fit != nullptr && fit->source_hash == fingerprint.whole && fit->state.item_updates == 0) {
      actions[model.place_of(fit->id, kFitsTable)].kept = true;
      continue;
    }
    const Group& group = changed.emplace_back(std::move(today));
    const bool continues = fit != nullptr && model.classes(*fit) == group.data.classes;
    revision.groups.push_back({continues ? fit->id : ++last_id, std::move(fingerprint)});
    if (!continues) continue;
    GroupRevision& revised = revision.groups.back();
    revised.was_sparse = fit->sparse_posterior;
    revised.continues = true;
    revised.numbers = keep_worker_numbers(model.shadow(), *fit, group.data.workers, runtime);
    actions[model.place_of(fit->id, kFitsTable)].continued = {&group.data, &revised.fingerprint,
                                                              &revised.earlier};
  }
  for (std::size_t at = 0; at < actions.size(); ++at) {
    if (actions[at].kept || actions[at].continued) continue;
    revision.outdated_fits.push_back(model.fits()[at].id);
  }
  if (!std::ranges::all_of(actions, &ItemsAction::kept))
    revision.gone_items = compare_items(model, actions, runtime);
  for (std::size_t at = 0; at < changed.size(); ++at) {
    GroupRevision& revised = revision.groups[at];
    Group& group = changed[at];
    if (revised.earlier.empty()) {
      revised.changes = no_changes(group, *inputs.request.estimator, runtime);
      continue;
    }
    Resumption resumption = resume(model, inputs.request, revised.earlier, group, runtime);
    revised.changes = std::move(resumption.changes);
    if (resumption.restarts) continue;  // Any label may move, so all workers are assessed again.
    const StoredFit& fit = *model.fit_for(group.key.view());
    if (group.pretrained && !inputs.options.has("model")) {
      revised.fitted_votes = fit.state.fitted_votes;
    }
    revised.workers = compare_stored_workers(model, fit, group.data, revised.earlier, runtime);
  }
  groups = std::move(changed);
  return revision;
}

}  // namespace crowd
