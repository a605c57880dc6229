#include "tests/screenshots/speech_models.h"

#include <fmt/format.h>

#include "tests/support/models.h"

namespace tare::testing {
namespace {

struct Layers {
  std::string weights;
  std::string nodes;
};

/// From h0 to h16. The same seed gives the same weights.
Layers projections(std::string_view owner, int seed) {
  Layers text;
  int step = 0;
  for (int layer = 0; layer < 4; ++layer) {
    for (const char* role : {"q_proj", "k_proj", "v_proj", "out_proj"}) {
      const std::string name = fmt::format(R"("{}.layers.{}.{}.weight")", owner, layer, role);
      text.weights +=
          fmt::format("{} float[384,384] {} = {{{}}}", step > 0 ? "," : "", name, seed + step);
      text.nodes += fmt::format("h{} = MatMul(h{}, {})\n", step + 1, step, name);
      ++step;
    }
  }
  return text;
}

std::string encoder() {
  const Layers layers = projections("encoder", 100);
  return fmt::format(R"(
    encoder (float[batch,frames,384] features) => (float[batch,frames,384] states) <{}> {{
      h0 = Relu(features)
      {}
      states = Tanh(h16)
    }})",
                     layers.weights, layers.nodes);
}

std::string decoder(bool with_past) {
  const Layers layers = projections("decoder", 200);
  return fmt::format(
      R"(
    decoder (int64[batch,tokens] input_ids {})
    => (float[batch,tokens,16000] logits, float[batch,seen,384] "present.0.key")
    <float[16000,384] "decoder.embed_tokens.weight" = {{1}},
     float[384,16000] "lm_head.weight" = {{-1}}, {}> {{
      h0 = Gather("decoder.embed_tokens.weight", input_ids)
      {}
      "present.0.key" = Concat<axis = 1>({} h2)
      logits = MatMul(h16, "lm_head.weight")
    }})",
      with_past ? R"(, float[batch,past,384] "past_key_values.0.key")" : "", layers.weights,
      layers.nodes, with_past ? R"("past_key_values.0.key",)" : "");
}

}  // namespace

void write_speech_models(const std::filesystem::path& folder) {
  create_directory(folder);
  write_file(folder / "encoder_model.onnx", encode_text(encoder()));
  write_file(folder / "decoder_model.onnx", encode_text(decoder(false)));
  write_file(folder / "decoder_with_past_model.onnx", encode_text(decoder(true)));
}

}  // namespace tare::testing
