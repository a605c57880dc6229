#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/analysis/size/debug_info.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Snapshot annotated_model() {
  return load_bytes(
      encode_proto_text(R"(ir_version: 10 opset_import { version: 21 } producer_name: 'pytorch'
      metadata_props { key: 'stack_trace' value: 'of the model' }
      graph { name: 'the graph' input { name: 'x' metadata_props { key: 'pkg.torch.onnx.original_node_name' value: 'x' } } output { name: 'y' }
        node { op_type: 'Neg' input: 'x' output: 'a' doc_string: 'by hand' metadata_props { key: 'namespace' value: 'layer' }
          metadata_props { key: 'pkg.torch.onnx.stack_trace'
            value: 'File "/home/me/net.py", line 7, in forward\n  x\n  File "/lib/torch/nn/linear.py", line 1, in f' } }
        node { op_type: 'Neg' input: 'a' output: 'y' doc_string: '/srv/old.py(12): forward\n/srv/main.py(3): <module>' } })"));
}

TEST(StripDebug, RemovesOnlyKnownKeysAndTracesAndMentionsTheHomeFolder) {
  const Outcome outcome = run_passes(annotated_model(), "strip-debug");
  const std::string result = dump(saved_bytes(outcome.model));
  for (const char* kept : {"pytorch", "of the model", "the graph", "by hand", "namespace"})
    EXPECT_THAT(result, HasSubstr(kept));
  for (const char* gone : {"pkg.torch", "old.py"}) EXPECT_THAT(result, Not(HasSubstr(gone)));
  EXPECT_THAT(outcome.passes[0].changes.back().reason, HasSubstr("/home/me"));
}

TEST(StripMetadata, LeavesTheModelsOwnMetadata) {
  const std::string result =
      dump(saved_bytes(run_passes(annotated_model(), "strip-metadata").model));
  EXPECT_THAT(result, ::testing::AllOf(HasSubstr("of the model"), Not(HasSubstr("namespace")),
                                       Not(HasSubstr("by hand"))));
}

TEST(SourceLocation, IsTheInnermostFrameOfTheUsersCode) {
  const Snapshot model = annotated_model();
  const auto place = [&](size_t index) {
    const auto found = source_location(model->node(model->nodes(main_graph)[index]));
    return fmt::format("{}:{}", found->file, found->line);
  };
  EXPECT_EQ(place(0), "/home/me/net.py:7");
  EXPECT_EQ(place(1), "/srv/old.py:12");
}

}  // namespace
}  // namespace tare::testing
