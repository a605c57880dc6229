#include "core/analysis/size/debug_info.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace tare {
namespace {

constexpr std::array<std::string_view, 2> trace_keys{"pkg.torch.onnx.stack_trace", "stack_trace"};
constexpr std::array<std::string_view, 11> other_debug_keys{
    "pkg.torch.onnx.class_hierarchy",
    "pkg.torch.onnx.fx_node",
    "pkg.torch.onnx.name_scopes",
    "pkg.torch.onnx.original_node_name",
    "pkg.torch.export.ExportedProgram.graph_signature",
    "pkg.torch.export.ExportedProgram.range_constraints",
    "pkg.torch.export.graph_signature.InputSpec.kind",
    "pkg.torch.export.graph_signature.InputSpec.persistent",
    "pkg.torch.export.graph_signature.OutputSpec.kind",
    "pkg.onnxscript.optimizer.folded_from",
    "pkg.onnxscript.rewriter.rule_name",
};

struct Frame {
  std::string_view file;
  int line = 0;
  /// Python lists the innermost frame last, and TorchScript first.
  bool innermost_last = false;
};

/// Reads `File "a.py", line 3, in f` or `a.py(3): f`.
std::optional<Frame> parse_frame(std::string_view line) {
  const auto number_at = [&](size_t start) {
    int number = 0;
    std::from_chars(line.data() + start, line.data() + line.size(), number);
    return number;
  };
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  Frame frame;
  if (const size_t end = line.find("\", line ");
      line.starts_with("File \"") && end != line.npos && end > 5) {
    frame = {line.substr(6, end - 6), number_at(end + 8), true};
  } else if (const size_t suffix = line.find(".py(");
             suffix != line.npos && line.find("):", suffix) != line.npos) {
    frame = {line.substr(0, suffix + 3), number_at(suffix + 4), false};
  }
  return frame.line > 0 ? std::optional(frame) : std::nullopt;
}

std::vector<Frame> frames_of(std::string_view trace) {
  std::vector<Frame> frames;
  while (!trace.empty()) {
    const size_t end = std::min(trace.find('\n'), trace.size());
    if (const auto frame = parse_frame(trace.substr(0, end))) frames.push_back(*frame);
    trace.remove_prefix(std::min(end + 1, trace.size()));
  }
  return frames;
}

std::string home_folder_in(std::string_view file) {
  if (file.starts_with("/root/")) return "/root";
  for (const std::string_view parent : {"/home/", "/Users/", "\\Users\\"}) {
    const size_t start = file.find(parent);
    if (start != file.npos)
      return std::string(file.substr(0, file.find_first_of("/\\", start + parent.size())));
  }
  return "";
}

}  // namespace

bool is_debug_key(std::string_view key) {
  return std::ranges::count(trace_keys, key) + std::ranges::count(other_debug_keys, key) > 0;
}

bool is_stack_trace(std::string_view doc) {
  return parse_frame(doc.substr(0, doc.find('\n'))).has_value();
}

const std::string* stack_trace(const Extras& extras) {
  for (const std::string_view key : trace_keys) {
    if (const std::string* trace = extras.find(key)) return trace;
  }
  return extras.doc && is_stack_trace(*extras.doc) ? &*extras.doc : nullptr;
}

std::optional<SourceLocation> source_location(const Node& node) {
  const std::string* trace = stack_trace(*node.extras);
  std::vector<Frame> frames = frames_of(trace ? std::string_view(*trace) : "");
  if (frames.empty()) return std::nullopt;
  if (frames[0].innermost_last) std::ranges::reverse(frames);
  const auto own = std::ranges::find_if(frames, [](const Frame& frame) {
    return frame.file.find("/torch/") == frame.file.npos &&
           frame.file.find("\\torch\\") == frame.file.npos;
  });
  const Frame& chosen = own == frames.end() ? frames[0] : *own;
  return SourceLocation{std::string(chosen.file), chosen.line, *trace};
}

std::string exposed_home_folder(const Model& model) {
  for (const GraphId graph : model.graphs()) {
    for (const NodeId node : model.nodes(graph)) {
      const std::string* trace = stack_trace(*model.node(node).extras);
      for (const Frame& frame : frames_of(trace ? std::string_view(*trace) : "")) {
        if (std::string home = home_folder_in(frame.file); !home.empty()) return home;
      }
    }
  }
  return "";
}

}  // namespace tare
