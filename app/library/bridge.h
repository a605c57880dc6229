// Between the library's fixed interface and the core, which is free to change.
#pragma once

#include <tare/pass.h>

#include "core/base/error.h"
#include "core/ir/model.h"
#include "core/pipeline/history.h"
#include "core/rewrite/pass.h"

namespace tare::api {

struct Model::State {
  Snapshot snapshot;
  /// The way from the opened file to the snapshot, through any number of previews.
  History history;
  /// Owns the caller's passes that the history points to.
  std::shared_ptr<const void> passes;
};

struct Bridge {
  static Model wrap(Snapshot snapshot) { return wrap(History(std::move(snapshot)), nullptr); }
  static Model wrap(const History& history, std::shared_ptr<const void> passes) {
    return Model(std::make_shared<const Model::State>(
        Model::State{history.model(), history, std::move(passes)}));
  }
  static const Snapshot& unwrap(const Model& model) { return model.state_->snapshot; }
  static const History& history_of(const Model& model) { return model.state_->history; }
  static void run(const Pass& pass, const PassContext& context);
};

/// These throw for an id that the model does not have.
tare::NodeId checked(const tare::Model& model, NodeId id);
tare::ValueId checked(const tare::Model& model, ValueId id);

/// Runs `work`, and turns the core's errors into the library's.
template <typename Work>
auto guarded(Work work) {
  try {
    return work();
  } catch (const tare::Error& error) {
    throw Error(error.what());
  }
}

}  // namespace tare::api
