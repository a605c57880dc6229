#include "ui/document/profiler.h"

#include "core/commands/measure.h"

namespace tare::ui {

Profiler::Profiler(Document& document, Optimizer& optimizer, RunInputs& inputs, QObject* parent)
    : QObject(parent),
      document_(document),
      optimizer_(optimizer),
      inputs_(inputs),
      job_(document.jobs(), tr("Measuring the time")) {
  connect(&document, &Document::model_changed, this, &Profiler::restart);
  connect(&inputs, &RunInputs::choice_changed, this, &Profiler::restart);
  connect(&optimizer, &Optimizer::changed, this, &Profiler::resume);
}

void Profiler::set_wanted(bool wanted) {
  if (std::exchange(wanted_, wanted) != wanted && !profile_) restart();
}

void Profiler::restart() {
  job_.drop();
  profile_.reset();
  failure_.reset();
  resume();
  publish();
}

void Profiler::resume() {
  if (!wanted_ || !document_.model() || optimizer_.running()) return;
  if (profile_ || failure_ || job_.running()) return;
  job_.start_into(
      [model = document_.model(), choice = inputs_.choice()](Progress& progress) {
        return run(commands::ProfileRequest{{model}, {.inputs = choice.options(*model)}}, progress)
            .profiles.at(0);
      },
      profile_, failure_, [this] { publish(); });
}

void Profiler::publish() {
  document_.set_times(profile_ ? std::make_shared<std::vector<double>>(profile_->node_seconds)
                               : nullptr);
  emit changed();
}

}  // namespace tare::ui
