// The graph page beside its list of layers, in a window, with a transformer open.
#pragma once

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>
#include <QLineEdit>
#include <QTest>
#include <QTimer>

#include <gmock/gmock.h>

#include "tests/support/models.h"
#include "tests/support/transformer_graph.h"
#include "ui/common/text.h"
#include "ui/graph/graph_canvas.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/layer_panel.h"

namespace tare::ui {

class GraphView : public ::testing::Test {
 protected:
  void SetUp() override {
    page_ = new GraphPage(document_);
    auto* row = new QHBoxLayout(&window_);
    row->addWidget(new LayerPanel(*page_), 1);
    row->addWidget(page_, 4);
    window_.resize(1200, 700);
    window_.show();
    window_.activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&window_));
    open(testing::transformer_graph(400));
    page_->session().set_open(layer("net"), true);
    settle();
    canvas().navigator().centre_on(
        scene().rect(scene().nested_graph().spot(layer("net/h.2"))).center());
  }

  void open(Snapshot model) {
    document_.open(std::move(model));
    settle();
  }

  void settle() {
    ASSERT_TRUE(QTest::qWaitFor([&] { return document_.jobs().idle(); }, 60'000));
  }

  template <typename T>
  T& find(const char* name = "") const {
    return *window_.findChild<T*>(*name ? name : QString());
  }
  GraphCanvas& canvas() const { return page_->canvas(); }
  const Scene& scene() const { return *page_->session().scene(); }
  const Appearance& look() const { return page_->session().appearance(); }

  LayerId layer(const std::string& path) const {
    const Layers& layers = scene().nested_graph().layers();
    for (LayerId id = root_layer; id.index < layers.size(); ++id.index) {
      if (layers.path(id) == path) return id;
    }
    throw std::runtime_error("no layer " + path);
  }
  bool is_open(const std::string& path) const { return scene().panel(layer(path)) != nullptr; }
  QRectF rect_of(const std::string& path) const {
    return canvas().screen_rect(scene().nested_graph().subject(layer(path)));
  }

  /// The first node whose name starts so.
  NodeId node(const std::string& start) const {
    for (NodeId id : document_.model()->nodes(main_graph)) {
      if (document_.model()->node(id).name.starts_with(start)) return id;
    }
    throw std::runtime_error("no node " + start);
  }
  bool in_view(const Subject& subject) const {
    const Spot spot = scene().nested_graph().spot(subject);
    return scene().shown(spot) == spot &&
           QRectF(canvas().rect()).contains(canvas().screen_rect(subject));
  }

  void reveal(const Selection& selection) {
    document_.reveal(selection);
    settle();
  }
  void trigger(const char* name) {
    ASSERT_TRUE(find<QAction>(name).isEnabled());
    find<QAction>(name).trigger();
    settle();
  }
  void click(QPointF point) {
    QTest::mouseClick(&canvas(), Qt::LeftButton, {}, point.toPoint());
    settle();
  }
  void press(Qt::Key key, QWidget* widget = nullptr) {
    QTest::keyClick(widget ? widget : &canvas(), key);
    settle();
  }

  /// Does not wait for the picture.
  void start_export(const char* action, const std::filesystem::path& path) {
    QTimer::singleShot(0, [&] {
      auto& dialog = find<QFileDialog>();
      dialog.findChild<QLineEdit*>("fileNameEdit")->setText(from_path(path));
      static_cast<QDialog&>(dialog).accept();
    });
    find<QAction>(action).trigger();
  }

  Document document_;
  QWidget window_;
  GraphPage* page_ = nullptr;
};

}  // namespace tare::ui
