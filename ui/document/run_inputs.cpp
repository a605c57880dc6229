#include "ui/document/run_inputs.h"

#include <QFileInfo>
#include <QSettings>

namespace tare::ui {
namespace {

/// A list of maps, the latest first.
constexpr auto remembered_inputs_key = "inputs";

QString model_key(const std::filesystem::path& model) {
  return QFileInfo(model).absoluteFilePath();
}

InputChoice remembered_choice(const std::filesystem::path& model) {
  const QVariantList entries = QSettings().value(remembered_inputs_key).toList();
  for (const QVariant& stored : entries) {
    const QVariantMap entry = stored.toMap();
    if (entry["model"] != model_key(model)) continue;
    InputChoice choice{entry["source"].toString(), {}, entry["images"].toString()};
    const QVariantMap sizes = entry["sizes"].toMap();
    for (const auto& [name, size] : sizes.asKeyValueRange())
      choice.sizes[name.toStdString()] = std::max<int64_t>(0, size.toLongLong());
    return choice;
  }
  return {};
}

}  // namespace

InputOptions InputChoice::options(const Model& model) const {
  InputOptions options{.sizes = sizes};
  const InputSizes open = input_sizes(model);
  std::erase_if(options.sizes, [&](const auto& size) { return !open.contains(size.first); });
  if (source.isEmpty()) return options;
  options.sources = {parse_input_source(QFile::encodeName(source).toStdString())};
  options.images = parse_image_options(images.toStdString());
  return options;
}

InputWords InputChoice::words(const Model& model) const {
  return {QFile::encodeName(source).toStdString(), source.isEmpty() ? "" : images.toStdString(),
          InputChoice{.sizes = sizes}.options(model).sizes};
}

RunInputs::RunInputs(Document& document) : document_(document), job_(document.jobs()) {
  connect(&document, &Document::model_changed, this, &RunInputs::follow_model);
  // A model that is saved under another name takes its inputs along.
  connect(&document, &Document::file_changed, this, [this] {
    if (choice_ != InputChoice() && stored_for_ != document_.path()) remember();
  });
}

void RunInputs::choose(InputChoice choice) {
  // The model may have been closed while a file was being chosen.
  if (!document_.model() || choice == choice_) return;
  choice_ = std::move(choice);
  remember();
  read();
  emit choice_changed();
}

void RunInputs::follow_model(bool fresh) {
  if (fresh) {
    choice_ = document_.model() ? remembered_choice(document_.path()) : InputChoice();
    stored_for_.clear();
  }
  read();
  if (fresh) emit choice_changed();
}

void RunInputs::remember() {
  stored_for_ = document_.path();
  const QString model = model_key(stored_for_);
  QSettings settings;
  QVariantList entries = settings.value(remembered_inputs_key).toList();
  entries.removeIf([&](const QVariant& entry) { return entry.toMap().value("model") == model; });
  if (choice_ != InputChoice()) {
    QVariantMap sizes;
    for (const auto& [name, size] : choice_.sizes)
      sizes[QString::fromStdString(name)] = static_cast<qlonglong>(size);
    entries.prepend(QVariantMap{{"model", model},
                                {"source", choice_.source},
                                {"images", choice_.images},
                                {"sizes", sizes}});
  }
  settings.setValue(remembered_inputs_key, entries.mid(0, most_remembered));
}

void RunInputs::read() {
  job_.drop();
  found_ = {};
  failure_.reset();
  if (document_.model()) {
    job_.set_title(choice_.source.isEmpty() ? QString() : tr("Reading the inputs"));
    job_.start_into(
        [model = document_.model(), choice = choice_](Progress& progress) {
          const InputOptions options = choice.options(*model);
          const std::vector<Sample> samples = read_samples(*model, options, progress);
          const std::vector<InputSizes> sizes = sizes_to_try(*model, options.sizes, samples);
          return Found{samples.size(), sizes.empty() ? InputSizes() : sizes.front()};
        },
        found_, failure_, [this] { emit summary_changed(); });
  }
  emit summary_changed();
}

}  // namespace tare::ui
