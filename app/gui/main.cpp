// tare-gui: opens the window, or draws a model's graph into a file.

#include <QApplication>
#include <QCommandLineParser>
#include <cstdio>

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/os/signals.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/io/read/reader.h"
#include "ui/common/text.h"
#include "ui/graph/render.h"
#include "ui/shell/main_window.h"

namespace tare::ui {
namespace {

constexpr auto usage = R"(Shows an ONNX model in a window, or draws its graph into a file.

Several models, or a folder, are listed with the weights that they repeat.

Usage: tare-gui [MODEL... | FOLDER]
       tare-gui MODEL --render FILE [--expand-all]

Options:
  --render FILE  Write the graph as .svg, .png or .pdf and exit. Needs no display.
  --expand-all   With --render, open every layer.
  -h, --help     Show this text.
  --version      Show the version.
)";

struct Request {
  bool help = false;
  bool version = false;
  std::vector<std::filesystem::path> models;
  std::optional<std::filesystem::path> picture;
  RenderOptions render;
};

/// Runs before there is an application, since the request decides whether a display is needed.
Request parse_arguments(std::span<char*> arguments) {
  QCommandLineParser parser;
  parser.addOptions({QCommandLineOption(QStringList{"h", "help"}), QCommandLineOption("version"),
                     QCommandLineOption("render", {}, "FILE"), QCommandLineOption("expand-all")});
  QStringList words;
  for (const char* argument : arguments) words << from_path(argument);
  if (!parser.parse(words)) throw UsageError(parser.errorText().toStdString());

  Request request{.help = parser.isSet("help"),
                  .version = parser.isSet("version"),
                  .render = {.expand_all = parser.isSet("expand-all")}};
  std::ranges::transform(parser.positionalArguments(), std::back_inserter(request.models), to_path);
  if (parser.isSet("render")) request.picture = to_path(parser.value("render"));
  if (request.picture && request.models.size() != 1) throw UsageError("--render needs one model.");
  if (request.render.expand_all && !request.picture)
    throw UsageError("--expand-all needs --render.");
  return request;
}

void render(const Request& request, int& argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  Progress progress;
  const Snapshot model = read_model(request.models.front(), progress, {.allow_missing_data = true});
  for (const std::string& warning : model->origin().warnings) {
    fmt::print(stderr, "tare-gui: warning: {}\n", printable(warning));
  }
  render_graph(model, *request.picture, request.render, progress);
}

void require_display() {
#ifdef Q_OS_LINUX
  // Qt would abort.
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
    if (!qEnvironmentVariableIsEmpty(name)) return;
  }
  throw Error("There is no display. Use --render FILE, or the command line: tare --help");
#endif
}

int show_window(const Request& request, int& argc, char** argv) {
  require_display();
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("tare");
  QApplication::setApplicationName("tare");
  QApplication::setDesktopFileName("tare");
  MainWindow window;
  window.show();
  window.open_all(request.models);
  return QApplication::exec();
}

int run(int argc, char** argv) {
  const Request request = parse_arguments({argv, argv + argc});
  if (request.help) {
    std::fputs(usage, stdout);
  } else if (request.version) {
    fmt::print("tare-gui {}\n", version());
  } else if (request.picture) {
    render(request, argc, argv);
  } else {
    return show_window(request, argc, argv);
  }
  return 0;
}

}  // namespace
}  // namespace tare::ui

int main(int argc, char** argv) {
  tare::survive_file_size_limit();
  try {
    return tare::ui::run(argc, argv);
  } catch (const tare::UsageError& error) {
    std::fprintf(stderr, "tare-gui: %s\nTry tare-gui --help.\n",
                 tare::printable(error.what()).c_str());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tare-gui: %s\n", tare::printable(error.what()).c_str());
    return 1;
  }
}
