// The state behind the graph view and the layer tree: what is open and selected, and the scene for
// it. Scenes are built in the background, and the one before stays until the next is ready.
#pragma once

#include <QObject>
#include <functional>
#include <optional>

#include "ui/document/document.h"
#include "ui/graph/paint/appearance.h"
#include "ui/graph/scene/scene.h"

namespace tare::ui {

class GraphSession : public QObject {
  Q_OBJECT

 public:
  /// Its work runs in `jobs`, which are the window's even where the document is not.
  GraphSession(Document& document, Jobs& jobs, QObject* parent = nullptr);

  Document& document() const { return document_; }
  /// Null until the open model has been laid out. It may be of the snapshot before an edit.
  const ScenePtr& scene() const { return scene_; }
  const Appearance& appearance() const { return appearance_; }
  bool busy() const { return layout_job_.running(); }
  /// Why there is no scene, if laying it out failed or was cancelled.
  const QString& failure() const { return failure_; }
  void retry();
  /// Stops the layout that is under way, as the user's Cancel does, but emits no cancelled().
  void cancel();

  const SceneOptions& options() const { return options_; }
  void set_options(const SceneOptions& options);
  /// Time and error are the Document's figures. Another model starts without them.
  void set_colouring(Colouring colouring);
  /// Dims all but what feeds the selection, or is fed by it.
  void set_highlight(std::optional<Flow> flow);

  /// These take layers of scene(), and tell what was asked for, which it may not show yet.
  bool is_open(LayerId layer) const { return folding_[layer.index]; }
  const Folding& folding() const { return folding_; }
  void set_folding(Folding folding);
  void set_open(LayerId layer, bool open);
  /// The layer and all within it.
  void set_all_open(LayerId layer, bool open);

  const Subject& selected() const { return selected_; }
  void select(const Subject& subject);
  /// Selects it, opens the layers around it, and has it brought into view.
  void reveal(const Subject& subject);
  /// Opens the layers around it, and calls `then` once scene() shows it.
  void uncover(const Subject& subject, std::function<void()> then);

 signals:
  /// `previous` is null if it was not of the same model.
  void scene_changed(const tare::ui::ScenePtr& previous);
  void appearance_changed();
  void colouring_changed();
  void selection_changed();
  /// reveal() is about to take the view away from where `from` was selected.
  void leaving(const tare::ui::Subject& from);
  void revealed();
  /// The user stopped the layout.
  void cancelled();

 private:
  void follow_model(bool fresh);
  void follow_selection();
  void go_to_selection();
  void rebuild();
  void adopt(ScenePtr scene);
  void give_up(const JobFailure& failure);
  bool is_current() const;
  void refresh_marks();
  void refresh_figures();
  void refresh_selection();

  Document& document_;
  Job layout_job_;
  Job highlight_job_;
  ScenePtr scene_;
  Folding folding_;
  SceneOptions options_;
  Appearance appearance_;
  std::optional<Flow> highlight_;
  QString failure_;

  Subject selected_;
  /// The last selection that was made or revealed here.
  Subject visited_;
  Subject uncovering_;
  std::function<void()> when_uncovered_;
};

}  // namespace tare::ui
