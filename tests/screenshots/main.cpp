// Takes the pictures of the manual: drives the real window on generated models, and writes what it
// shows into the folder that is given.

#include <QAbstractButton>
#include <QApplication>
#include <QLabel>
#include <QSettings>
#include <QTabWidget>
#include <QTest>
#include <QTreeView>
#include <cstdio>

#include "core/base/error.h"
#include "core/pipeline/registry.h"
#include "tests/screenshots/speech_models.h"
#include "tests/support/generated_models.h"
#include "tests/support/models.h"
#include "tests/support/outlier_model.h"
#include "tests/support/programs.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/graph/graph_canvas.h"
#include "ui/graph/graph_page.h"
#include "ui/shell/main_window.h"

namespace tare::ui {
namespace {

namespace fs = std::filesystem;

/// A window as it is on a first run, with a model or a folder open.
class Sitting {
 public:
  Sitting(const fs::path& model, QSize size) {
    window_.resize(size);
    window_.show();
    if (!QTest::qWaitForWindowExposed(&window_)) fail("the window did not appear");
    window_.open(model);
    settle();
  }

  template <typename T>
  T& find(const char* name = nullptr) {
    T* found = window_.findChild<T*>(name);
    if (!found) fail("the window has no {}", name ? name : T::staticMetaObject.className());
    return *found;
  }

  const Model& model() { return *window_.document().model(); }

  void press(const QString& button) {
    find<QAbstractButton>(qPrintable(button)).click();
    settle();
  }

  void choose_target(std::string_view name) {
    Recipe recipe = window_.optimizer().recipe();
    recipe.target = &find_target(name);
    window_.optimizer().set_recipe(std::move(recipe));
    settle();
  }

  void trigger(const char* action) {
    find<QAction>(action).trigger();
    settle();
  }

  void choose_preset(std::string_view name) {
    window_.optimizer().set_passes(find_preset(name).passes);
    settle();
  }

  void reveal(Selection selection) {
    window_.document().reveal(selection);
    settle();
  }

  void show_tab(const char* tabs, const QString& title) {
    auto& widget = find<QTabWidget>(tabs);
    for (int index = 0; index < widget.count(); ++index) {
      if (widget.tabText(index) != title) continue;
      widget.setCurrentIndex(index);
      return settle();
    }
    fail("there is no tab {}", title.toStdString());
  }

  /// A temporary folder has another name each time, and means nothing to the reader.
  void show_as_home(const fs::path& folder) {
    for (QLabel* label : window_.findChildren<QLabel*>()) {
      label->setText(label->text().replace(from_path(folder), "~"));
    }
  }

  void take(const fs::path& file) {
    settle();
    if (!window_.grab().save(from_path(file))) fail("cannot write {}", file.string());
  }

 private:
  /// Long enough for the status bar to put its progress away.
  void settle() {
    for (int quiet_rounds = 0; quiet_rounds < 4;) {
      QTest::qWait(60);
      quiet_rounds = window_.document().jobs().idle() ? quiet_rounds + 1 : 0;
    }
  }

  MainWindow window_;
};

constexpr QSize window_size(1400, 860);

void take_preview(const fs::path& model, const fs::path& file) {
  Sitting sitting(model, window_size);
  sitting.trigger("preview");
  sitting.reveal(testing::value_named(sitting.model(), "head.weight"));
  sitting.show_tab("inspector_tabs", "Statistics");
  sitting.take(file);
}

void take_outcomes(const fs::path& model, const fs::path& file) {
  Sitting sitting(model, window_size);
  sitting.press("show_outcomes");
  sitting.press("goal_quarter");
  sitting.take(file);
}

void take_graph(const fs::path& model, const fs::path& file) {
  Sitting sitting(model, window_size);
  sitting.reveal(testing::node_named(sitting.model(), "/layers.0/attention/Softmax"));
  sitting.take(file);
}

void take_size(const fs::path& model, const fs::path& file) {
  Sitting sitting(model, window_size);
  sitting.show_tab("pages", "Size");
  sitting.take(file);
}

void take_measure(const fs::path& model, const fs::path& file) {
  Sitting sitting(model, window_size);
  sitting.choose_preset("int8");
  sitting.trigger("colour_by_error");
  sitting.reveal(testing::node_named(sitting.model(), testing::outlier_node));
  sitting.take(file);
}

void take_budget(const fs::path& model, const fs::path& file) {
  Sitting sitting(model, window_size);
  sitting.show_tab("pages", "Precision");
  sitting.press("fit");
  sitting.take(file);
}

void take_target(const fs::path& model, const fs::path& file) {
  Sitting sitting(model, window_size);
  sitting.show_tab("pages", "Target");
  sitting.choose_target("qnn");
  sitting.take(file);
}

void take_models(const fs::path& folder, const fs::path& file) {
  Sitting sitting(folder, {1200, 560});
  auto& duplicates = sitting.find<QTreeView>("common_weights");
  duplicates.expand(duplicates.model()->index(0, 0));
  sitting.show_as_home(folder.parent_path());
  sitting.take(file);
}

void take_all(const fs::path& images) {
  const testing::TempFolder folder;
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, from_path(folder.path()));
  QSettings().setValue("theme", static_cast<int>(ThemeChoice::light));

  const fs::path decoder = folder / "decoder.onnx";
  const testing::ProgramRun run = testing::run_program(testing::program("tare-sample"), {decoder});
  if (run.status != 0) fail("{}", run.error);
  take_preview(decoder, images / "window.png");
  take_outcomes(decoder, images / "outcomes.png");
  take_graph(decoder, images / "graph.png");
  take_size(decoder, images / "size.png");
  take_target(decoder, images / "target.png");
  testing::write_gpt_model(folder / "gpt.onnx", {.layers = 4, .width = 256, .vocabulary = 2000});
  take_budget(folder / "gpt.onnx", images / "budget.png");

  testing::write_file(folder / "encoder.onnx", testing::encode_text(testing::outlier_model()));
  take_measure(folder / "encoder.onnx", images / "measure.png");

  testing::write_speech_models(folder / "speech");
  take_models(folder / "speech", images / "models.png");
}

}  // namespace
}  // namespace tare::ui

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: screenshots FOLDER\n", stderr);
    return 2;
  }
  qputenv("QT_SCALE_FACTOR", "1.5");
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("Tare");
  QApplication::setApplicationName("screenshots");
  try {
    tare::ui::take_all(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "screenshots: %s\n", error.what());
    return 1;
  }
  return 0;
}
